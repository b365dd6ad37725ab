"""What any part of a run may need: arrays, progress, warnings, the work folder and processes."""
