"""The deployable file, and the one place that opens a TFLite interpreter."""
