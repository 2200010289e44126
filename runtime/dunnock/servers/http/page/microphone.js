const RATE = 16_000;
const LONGEST_MILLISECONDS = 29_000;

/** Start recording. `stop()` or the time limit ends it, and `recording` then gives a WAV file. */
export async function record() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers offer the microphone only on localhost or over HTTPS.");
  }
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(`The microphone cannot be used: ${error.message}`);
  });
  const recorder = new MediaRecorder(stream);
  const stop = () => recorder.stop();
  const timer = setTimeout(stop, LONGEST_MILLISECONDS);
  const recording = new Promise((resolve) => (recorder.ondataavailable = resolve)).then((event) => {
    clearTimeout(timer);
    stream.getTracks().forEach((track) => track.stop());
    return asWav(event.data);
  });
  recorder.start();
  return { stop, recording };
}

// Browsers record WebM or MP4, which the server does not read.
async function asWav(recorded) {
  const audio = await new OfflineAudioContext(1, 1, RATE)
    .decodeAudioData(await recorded.arrayBuffer())
    .catch(() => Promise.reject(new Error("Nothing was recorded. Press Speak, talk, then Stop.")));
  const samples = audio.getChannelData(0);
  const [float, mono, bytes] = [3, 1, 4];
  return new Blob(
    [
      "RIFF", Uint32Array.of(36 + samples.byteLength), "WAVE",
      "fmt ", Uint32Array.of(16), Uint16Array.of(float, mono),
      Uint32Array.of(RATE, RATE * bytes), Uint16Array.of(bytes, 8 * bytes),
      "data", Uint32Array.of(samples.byteLength), samples,
    ],
    { type: "audio/wav" },
  );
}
