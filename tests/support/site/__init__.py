"""A real WordPress site with the stand-in plugin, for tests and benchmarks.

    from tests.support.site.host import Host

    with Host() as host:
        site = host.site()
        site.add_question("Is this a test?", ["Yes", "No"])

Tests get the same from `fixtures`. Only that module depends on pytest.
"""
