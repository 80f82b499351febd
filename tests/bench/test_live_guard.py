"""A WP-CLI audit is one call that writes nothing, and it reports where the plugin disagrees."""

from tests.support.cli import qwsync

CARELESS_PLUGIN = """\ufeffHello before PHP<?php
ini_set('display_errors', '1');
echo 'no line break', $undefined;
ob_start(fn ($text) => strtoupper($text));
register_shutdown_function(function () {
    echo 'goodbye';
    update_option('last_shutdown', uniqid());
});
update_option('last_boot', uniqid());
add_filter('pre_get_ready_cron_jobs', function () {
    touch(ABSPATH . 'cron-ran');
    return [];
});
add_action('init', function () {
    global $wpdb;
    set_transient('seen', uniqid(), 60);
    wp_insert_post(['post_title' => 'A log entry']);
    $wpdb->query("CREATE TABLE IF NOT EXISTS {$wpdb->prefix}log (id INT)");
    $around_wpdb = fn () => mysqli_query(
        $wpdb->dbh, "UPDATE $wpdb->options SET option_value = UUID() WHERE option_name = 'blogname'"
    );
    $around_wpdb();
    $wpdb->close();
    $wpdb->db_connect();
    $around_wpdb();
});
"""


def audit(command, *args):
    return qwsync("audit", "--wp", command, *args, "--format", "json").json


def test_an_audit_is_one_call_and_changes_no_table(site, tmp_path):
    site.add_question("Which is a prime?", ["7", "8"], subjects=["maths"])
    site.add_mu_plugin("careless", CARELESS_PLUGIN)
    site.define("WP_DEBUG", True)
    site.define("DISABLE_WP_CRON", False)
    site.expire_transients()
    site.sql("DELETE FROM wp_options WHERE option_name = 'cron'")
    before, calls = site.checksums(), tmp_path / "calls"

    metrics = audit(f"echo call >> {calls} && {site.wp_command}")["metrics"]

    assert (metrics["index.rows"], metrics["conformance.validator_failures"]) == (1, 0)
    assert calls.read_text() == "call\n"
    assert site.checksums() == before
    assert not (site.path / "cron-ran").exists()
    site.php("")  # Without the guard, the same boot writes.
    changed = {table for table, total in site.checksums().items() if before.get(table) != total}
    assert changed >= {"wp_options", "wp_posts", "wp_log"}
    assert (site.path / "cron-ran").exists()


def test_a_plugin_that_disagrees_on_a_rule_and_on_capacity(site):
    site.add_question("Which is a prime?", ["7", "8"], subjects=["maths"])
    five = site.add_question("Which is even?", ["2", "3", "5", "7", "9"], subjects=["maths"])
    site.define("QW_STANDIN_MAX_CHOICES", 4)
    site.define("QW_STANDIN_CAPACITY_BIAS", 2)

    report = audit(site.wp_command)

    findings = {finding["rule"]: finding for finding in report["findings"]}
    assert findings["validator_disagreement"]["refs"] == [str(five)]
    assert "qw_invalid_choices" in findings["validator_disagreement"]["message"]
    assert "maths (plugin 3, qwsync 1)" in findings["capacity_disagreement"]["message"]
    assert report["metrics"]["conformance.validator_failures"] == 1
    assert report["metrics"]["conformance.rule_violations"] == 0


def test_without_the_plugin_its_checks_are_not_evaluated(site):
    report = audit(f"{site.wp_command} --skip-plugins")
    assert report["metrics"]["index.rows"] == 0
    for key in ("conformance.validator_failures", "suff.capacity_disagreements"):
        assert "was not found" in report["not_evaluated"][key]
