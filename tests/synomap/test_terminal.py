"""Messages and progress bars share stderr."""

import os
import pty
import subprocess
import sys
import termios

MESSAGE_DURING_A_BAR = """
import logging, time

# A clock of our own, so that the seconds between two drawings pass at once.
now = 0
time.time = lambda: now
from synomap.terminal import progress_bar, show_logs

show_logs()
for step in progress_bar(range(3), "Matching"):
    if step == 1:
        logging.getLogger("matcher").info("Dropped one.")
    now += 11
"""
COMMAND = [sys.executable, "-c", MESSAGE_DURING_A_BAR]


def test_a_log_file_has_a_line_for_each_bar_and_message():
    log = subprocess.run(COMMAND, capture_output=True, check=True).stderr
    first, second, *_ = log.split(b"\n")
    assert (first[:9], second) == (b"Matching:", b"Dropped one.")
    assert b"\r" not in log


def test_a_message_takes_the_place_of_the_bar_in_a_terminal():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as stderr:
        subprocess.run(COMMAND, stderr=stderr, check=True)
        assert b"]\r\x1b[KDropped one.\r\n" in shown.read(4096)
