import dataclasses
import tomllib

import pytest

from dunnock.profile import Profile, ProfileError, load_profile, shipped_profiles


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        path = tmp_path / "robot.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_profile(path)

    return write_and_load


def test_the_desktop_profile_lists_every_key_at_its_default(checkout):
    listed = tomllib.loads((checkout / "firmware_configs/desktop.toml").read_text())
    assert set(listed) == {field.name for field in dataclasses.fields(Profile)}
    assert load_profile() == Profile()


def test_every_board_has_a_valid_profile():
    assert shipped_profiles() == ["desktop", "pi-zero-2w", "pi3", "pi4", "pi5"]
    profiles = {name: load_profile(name) for name in shipped_profiles()}
    assert [name for name, profile in profiles.items() if profile.vosk_model] == ["pi3"]


def test_a_file_saved_on_windows_reads_like_any_other(load):
    profile = load('\ufeffmicrophone = "Micro intégré"\r\nstop_words = ["arrête"]\r\n')
    assert profile == Profile(microphone="Micro intégré", stop_words=("arrête",))


def test_paths_are_relative_to_the_profile(load, tmp_path):
    profile = load('wake_word = "robo.json"\nvoice = "en-gb"\nvosk_model = "kept"')
    assert profile.wake_word == str(tmp_path / "robo.json")
    assert (profile.voice, profile.vosk_model) == ("en-gb", str(tmp_path / "kept"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('microfone = "usb"', "Unknown key 'microfone'. Did you mean 'microphone'?"),
        ("[audio]", "Unknown key 'audio'"),
        ("silence_seconds = 550", "a number from 0.25 to 5"),
        ("silence_seconds = nan", "a number from"),
        ("answer_seconds = true", "a number from"),
        ('echo_cancelling = "false"', "true or false"),
        ('activation = "button"', "one of wake_word, push_to_talk, always"),
        ('stop_words = [""]', "a list of words"),
        ('stop_words = "stop"', "a list of words"),
        ("microphone = 2", "text in quotes"),
        ("recognizer_threads = 1.5", "a whole number from 1 to 16"),
        ('memory_limit_mib = "512M"', "a whole number"),
        ("memory_limit_mib = 256", "must be more than 'memory_budget_mib' (512)"),
        ("action_seconds = 120", "'watchdog_seconds' (90) must be more"),
        ('architecture = "aarch64"', "one of amd64, arm64, armhf"),
    ],
)
def test_a_wrong_key_is_named_with_its_line(load, line, message):
    with pytest.raises(ProfileError, match=r"robot\.toml:3: error") as caught:
        load(f"# My robot\n\n{line}\n")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("microphone: usb", "line 1"),
        ('voice = "a"\nvoice = "b"\n', "line 2"),
        (b'voice = "\x81"', "not text in UTF-8"),
        ("a = " + "[" * 20_000, "too deep"),
        ("#" * 70_000, "too large"),
    ],
    ids=["yaml", "twice", "binary", "deep", "large"],
)
def test_an_unreadable_file_gives_its_cause(load, content, message):
    with pytest.raises(ProfileError, match=message):
        load(content)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(ProfileError, match="pi4, pi5"):
        load_profile("pi6")


def test_a_profile_built_in_python_is_validated_too():
    with pytest.raises(ProfileError, match="activation"):
        Profile(activation="never")
