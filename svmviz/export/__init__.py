"""Films as files: a web page, a GIF or an MP4."""
