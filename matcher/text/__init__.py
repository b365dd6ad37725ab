"""What labels say: their words, stems, tags and variants. The rules are those of written English."""
