"""Small dumps and exports, and ways to read and to spoil them."""

import contextlib
import random
import re
import subprocess
import sys

from qwsync import api
from qwsync.bench.assemble import assemble
from qwsync.bench.load import read_file
from qwsync.config import Config
from qwsync.core.errors import QwsyncError
from tests.support.cli import Result, assert_no_crash

CLOSING = b"\n-- Dump completed on 2026-01-01\n"
DUMP = rb"""/*M!999999\- enable the sandbox mode */
/*!40101 SET NAMES utf8mb4 */;
CREATE TABLE `wp_options` (`option_name` text, `option_value` text);
INSERT INTO `wp_options` VALUES ('home','https://quiz.example'),('api_key','hunter2');
INSERT INTO `wp_postmeta` VALUES (1,7,'qw_type','multiple'),
(2,7,'qw_choices','a:2:{i:0;s:1:\"2\";i:1;s:3:\"),(\";}'),(3,7,'qw_correct_idx','0'),
(4,7,'qw_lang','en'),(5,7,'qw_source',NULL);
INSERT INTO `wp_posts` (`ID`,`post_type`,`post_status`,`post_title`,`post_content`,`guid`) VALUES
(7,'qw_question','publish','Sum','What\'s 1 + 1?',''),(8,'qw_quiz','draft','Quiz','','');
CREATE TABLE `wp_qwizz_question_index` (question_id int, lang text, difficulty text, type text,
  valid tinyint(1), PRIMARY KEY (question_id)) DEFAULT CHARSET=utf8mb4;
INSERT INTO `wp_qwizz_question_index` VALUES (7,'en','easy','multiple',1);
INSERT INTO `wp_qwizz_question_subjects` (question_id,term_id) VALUES (7,2);
INSERT INTO `wp_term_relationships` VALUES (7,11,0),(7,12,0);
INSERT INTO `wp_term_taxonomy` VALUES (11,1,'qw_difficulty','',0,1),(12,2,'qw_subject','',0,1);
INSERT INTO `wp_terms` VALUES (1,'Easy','easy',0),(2,'Sums &amp; more','sums',0);
INSERT INTO `wp_users` VALUES (1,'admin','hunter2');
"""
WXR = b"""<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
 xmlns:wp="http://wordpress.org/export/1.2/">
<channel><link>https://quiz.example</link><wp:wxr_version>1.2</wp:wxr_version>
<wp:term><wp:term_id>2</wp:term_id><wp:term_taxonomy>qw_subject</wp:term_taxonomy>
<wp:term_slug>sums</wp:term_slug><wp:term_name><![CDATA[Sums]]></wp:term_name></wp:term>
<item><title>Sum</title><content:encoded><![CDATA[What is 1 + 1?]]></content:encoded>
<wp:post_id>7</wp:post_id><wp:status>publish</wp:status><wp:post_type>qw_question</wp:post_type>
<category domain="qw_subject" nicename="sums"><![CDATA[Sums]]></category>
<category domain="qw_difficulty" nicename="easy"><![CDATA[Easy]]></category>
<wp:postmeta><wp:meta_key>qw_choices</wp:meta_key>
<wp:meta_value><![CDATA[a:2:{i:0;s:1:"2";i:1;s:1:"3";}]]></wp:meta_value></wp:postmeta>
</item></channel></rss>
"""
_PIECES = [bytes([byte]) for byte in b"'\"`\\();,<>&-#0\0\r\n\xff"]
_PIECES += [b"/*", b"-- ", b"NULL", b"9" * 30, b"]]>", b"<![CDATA[", b"0x", b"DELIMITER "]
# VmHWM starts afresh with the program, whereas ru_maxrss begins at the size of pytest.
_MEASURED = """
import atexit, re, resource, runpy
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: open("peak", "w").write(peak()))
runpy.run_module("qwsync", run_name="__main__")
"""


def saved(folder, data, name="bench"):
    path = folder / name
    path.write_bytes(data)
    return path


def read(path, prefix=None):
    return assemble(read_file(path, prefix), Config().plugin)


def content(bench):
    """All that an audit is computed from, with the plugin's rows in a fixed order."""
    tables = bench.tables and (sorted(bench.tables.index), sorted(bench.tables.subject_rows))
    return bench.posts, bench.quizzes, bench.subjects, tables, bench.origin.home_url


def doubts(bench):
    return [finding.rule for finding in bench.origin.findings]


def assert_no_cut_misleads(dump, folder):
    """Cut after each statement, a dump is refused or gives what the whole dump gives."""
    want = content(read(saved(folder, dump)))
    ends = [end.end() for end in re.finditer(rb";\n", dump)]
    # The many options at the start take time, and any cut among them loses whole tables.
    first = dump.index(b"postmeta")
    refused = 0
    for end in (end for end in ends if end > first):
        try:
            assert content(read(saved(folder, dump[:end]))) == want, dump[end - 200 : end]
        except QwsyncError as error:
            assert "cut short" in str(error)
            refused += 1
    assert refused > 5


def mutations(data, count):
    rng = random.Random(1)
    for _ in range(count):
        changed = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at, source = rng.randrange(len(data)), rng.randrange(len(data))
            piece = rng.choice([b"", rng.choice(_PIECES), data[source : source + 20]])
            changed[at : at + rng.choice([0, 1, 1, 8])] = piece
        yield bytes(changed)


def audited(folder, files):
    """How many of the files give a report. The others must be refused with a QwsyncError."""
    reports = 0
    for data in files:
        with contextlib.suppress(QwsyncError):
            api.audit(bench=saved(folder, data))
            reports += 1
    return reports


def audit_within_limits(path):
    """Audit in a process that gets 1 GB and 15 CPU seconds. Also returns its peak in MB."""
    command = [sys.executable, "-c", _MEASURED, "audit", "--bench", path, "--format", "json"]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, encoding="utf-8")
    assert done.returncode >= 0, done
    assert_no_crash(done.stderr)
    peak = int((path.parent / "peak").read_text()) / 1024
    return Result(done.returncode, done.stdout, done.stderr), peak
