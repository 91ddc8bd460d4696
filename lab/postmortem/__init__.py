"""From the files of a real incident to a judged run, a draft of its postmortem and a schedule that replays it."""
