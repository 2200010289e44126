from dunnock.speech.vad import FRAME, SileroDetector, open_detector  # SHIM

__all__ = ["FRAME", "SileroDetector", "open_detector"]
