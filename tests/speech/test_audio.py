import io
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from dunnock.errors import AudioError
from dunnock.speech.audio import SAMPLE_RATE, Resampler, read_audio, resample


def tone(hertz, rate, seconds=0.5):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)).astype("f4")


def assert_is_the_tone(samples, hertz=440, tolerance=0.01):
    wanted = tone(hertz, SAMPLE_RATE)
    assert samples.dtype == np.float32
    assert abs(len(samples) - len(wanted)) <= 1
    assert np.abs(samples[200:7800] - wanted[200:7800]).max() < tolerance


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050, 44100, 44101, 48000, 192000])
@pytest.mark.parametrize("channels", [1, 2, 6])
def test_any_rate_and_channel_count_gives_the_same_sound(tmp_path, rate, channels):
    soundfile.write(tmp_path / "a.wav", np.tile(tone(440, rate)[:, None], channels), rate)
    assert_is_the_tone(read_audio(tmp_path / "a.wav"))


@pytest.mark.parametrize(
    ("container", "subtype"),
    [("WAV", "PCM_U8"), ("WAV", "PCM_24"), ("WAV", "FLOAT"), ("FLAC", None), ("OGG", None)],
)
def test_the_content_counts_and_not_the_name(tmp_path, container, subtype):
    path = tmp_path / "é.raw"
    soundfile.write(path, tone(440, 48000), 48000, subtype, format=container)
    assert_is_the_tone(read_audio(path), tolerance=0.03)
    assert_is_the_tone(read_audio(io.BytesIO(path.read_bytes())), tolerance=0.03)


@pytest.mark.parametrize("other", [0, -1])
@pytest.mark.parametrize("offset", [0, 0.45])
def test_a_dead_or_reversed_channel_does_not_weaken_the_sound(tmp_path, other, offset):
    soundfile.write(tmp_path / "a.wav", np.outer(tone(440, 16000), [1, other]) + offset, 16000)
    assert_is_the_tone(read_audio(tmp_path / "a.wav"))


@pytest.mark.parametrize("length", [b"\xff\xff\xff\x7f", bytes(4)])
def test_a_header_left_unfinished_by_a_pipe_is_read(tmp_path, length):
    path = tmp_path / "a.wav"
    soundfile.write(path, tone(440, 16000), 16000)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = length
    path.write_bytes(content)
    assert_is_the_tone(read_audio(path))
    assert_is_the_tone(read_audio(io.BytesIO(content)))


def test_an_mp3_is_read_without_gaps(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 5 * SAMPLE_RATE)
    soundfile.write(tmp_path / "a.mp3", noise * (np.arange(len(noise)) % 5000 < 1500), SAMPLE_RATE)
    whole, _ = soundfile.read(tmp_path / "a.mp3", dtype="float32")
    np.testing.assert_allclose(read_audio(tmp_path / "a.mp3"), whole, atol=1e-4)


def test_sound_above_the_new_rate_does_not_fold_back():
    assert np.abs(resample(tone(11000, 48000), 48000)[200:-200]).max() < 0.001


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_a_stream_is_the_same_however_it_is_cut(rate):
    random = np.random.default_rng(rate)
    samples = random.uniform(-1, 1, 5000).astype("f4")
    cuts = [0, 0, 1, *sorted(random.integers(1, 5000, 60)), 5000]
    stream = Resampler(rate)
    pieces = [stream.process(samples[start:end]) for start, end in pairwise(cuts)]
    np.testing.assert_allclose(np.concatenate(pieces), Resampler(rate).process(samples), atol=1e-6)


def test_a_recording_of_no_length_is_empty(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros((0, 2)), 44100)
    assert len(read_audio(tmp_path / "a.wav")) == 0


@pytest.mark.parametrize("content", [b"", b"turn on the light", b"RIFF\0\0\0\0WAVEfmt "])
def test_a_file_that_is_not_audio_is_named(tmp_path, content):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(AudioError, match=r"a\.wav is damaged or is not WAV"):
        read_audio(tmp_path / "a.wav")


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(AudioError, match="No such file"):
        read_audio(tmp_path / "a.wav")
    with pytest.raises(AudioError, match="directory"):
        read_audio(tmp_path)


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0, np.nan], 16000, "FLOAT")
    with pytest.raises(AudioError, match="not usable numbers"):
        read_audio(tmp_path / "a.wav")


def test_a_long_recording_is_refused_unless_its_start_is_enough(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.zeros(8000 * 600, np.int16), 8000)
    with pytest.raises(AudioError, match="longer than 60 seconds"):
        read_audio(tmp_path / "a.flac")
    assert len(read_audio(tmp_path / "a.flac", first_seconds=2)) == 2 * SAMPLE_RATE


def test_a_small_file_cannot_unpack_to_a_huge_array(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.zeros((384_000 * 4, 8), np.int16), 384_000)
    with pytest.raises(AudioError, match=r"longer than 3\.91 seconds"):
        read_audio(tmp_path / "a.flac")
