"""A small pretrained model of what the difference between two labels means. It needs neither torch nor a download."""
