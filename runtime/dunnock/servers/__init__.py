"""HTTP and Wyoming in front of one assistant."""
