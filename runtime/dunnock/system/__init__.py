"""Small services that every layer uses: logs, threads, safe writes and downloaded models."""
