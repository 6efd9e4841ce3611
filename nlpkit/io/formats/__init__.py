"""Text out of web pages, office files, tables and subtitles. Each module loads its library on use."""
