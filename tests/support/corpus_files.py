"""Small question files in the XML formats."""


def moodle_question(stem, *answers, kind="multichoice", more=""):
    """Each answer is its XML and its fraction."""
    inner = "".join(
        f'<answer fraction="{fraction}"><text>{text}</text></answer>' for text, fraction in answers
    )
    return (
        f'<question type="{kind}"><questiontext format="html"><text><![CDATA[{stem}]]></text>'
        f"</questiontext>{inner}{more}</question>\n"
    )


def moodle_xml(*questions):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n{"".join(questions)}</quiz>'


def wxr_question(stem, choices, key, status="publish"):
    meta = "".join(
        f"<wp:postmeta><wp:meta_key>{name}</wp:meta_key>"
        f"<wp:meta_value><![CDATA[{value}]]></wp:meta_value></wp:postmeta>\n"
        for name, value in (("qw_choices", choices), ("qw_correct_idx", key))
    )
    return (
        f"<item><title>{stem}</title><wp:post_type>qw_question</wp:post_type>\n"
        f'<wp:status>{status}</wp:status><category domain="qw_subject" nicename="maths"/>\n'
        f"{meta}</item>\n"
    )


def wxr(*items):
    return (
        '<?xml version="1.0" encoding="UTF-8" ?>\n'
        '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>\n'
        f"<wp:wxr_version>1.2</wp:wxr_version>\n{''.join(items)}</channel></rss>\n"
    )
