import json
import shutil
import wave
from collections import Counter
from dataclasses import replace

import pytest

from detection.engine.datasets import DatasetError, Sample, read_dataset

MANIFEST = "path,label,group\nclips/a.wav,genuine,Zoë\nclips/b.mp4,synthetic,Åsa\n"


def write(root, name, text=""):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text, encoding="utf-8")


def by_name(root):
    return {sample.path.relative_to(root).as_posix(): sample for sample in read_dataset(root)}


@pytest.mark.parametrize(
    "saved",
    [
        MANIFEST.encode(),
        MANIFEST.encode("utf-8-sig"),
        MANIFEST.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        MANIFEST.replace(",", "\t").encode("utf-16"),
        MANIFEST.replace("\n", "\n,,\n\n").encode(),
        MANIFEST.replace("/", "\\").replace(",", " , ").encode(),
        MANIFEST.replace("path,label", "File,LABEL").replace("genuine", "Real").encode(),
        f"Calls, spring\n\n{MANIFEST}".encode(),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "manifest.csv").write_bytes(saved)

    assert read_dataset(tmp_path) == [
        Sample(path=tmp_path / "clips/a.wav", voice=False, group="Zoë"),
        Sample(path=tmp_path / "clips/b.mp4", picture=True, group="Åsa"),
    ]


def test_a_manifest_can_label_voice_and_picture_apart(tmp_path):
    write(tmp_path, "calls.csv", "path,voice,picture,split\na.mp4,fake,real,dev\n")

    (sample,) = read_dataset(tmp_path / "calls.csv")

    assert (sample.voice, sample.picture, sample.part) == (True, False, "val")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label\na.wav,1\n", "line 2: '1' is not one of genuine"),
        ("path,label\na.wav,\n", "line 2: give genuine or synthetic"),
        ("path,label\n,fake\n", "line 2: the path is empty"),
        ("path,label\na.xyz,fake\n", "say under kind"),
        ("path,label\na.wav,fake,real\n", "line 2: more cells"),
        ("path,label\na.wav,fake\na.wav,real\n", "a.wav twice"),
        ("path,label\n", "no labelled recordings"),
        ("clip,truth\n", "no header row"),
        ("", "no header row"),
        ("PK\3\4\0\0", "is not text"),
    ],
)
def test_a_doubtful_manifest_is_refused_with_its_cause(tmp_path, text, message):
    write(tmp_path, "manifest.csv", text)

    with pytest.raises(DatasetError, match=message):
        read_dataset(tmp_path)


def test_folders_give_labels_and_subfolders_give_groups(tmp_path):
    for name in ["Genuine/ann/1.WAV", "Genuine/._1.wav", "Genuine/notes.txt", "synthetic/2.jpg"]:
        write(tmp_path, name)

    assert read_dataset(tmp_path) == [
        Sample(path=tmp_path / "Genuine/ann/1.WAV", voice=False, group="ann"),
        Sample(path=tmp_path / "synthetic/2.jpg", picture=True, still=True, group="2"),
    ]


def test_a_voice_note_with_a_video_s_suffix_is_labelled_as_a_voice(tmp_path):
    write(tmp_path, "synthetic/note.webm")
    with wave.open(str(tmp_path / "synthetic/note.webm"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))

    assert [(s.voice, s.picture) for s in read_dataset(tmp_path)] == [(True, None)]


def test_both_corpora_have_their_published_counts(shared):
    speech, faces = (read_dataset(shared / "corpus" / name) for name in ("speech", "faces"))

    assert Counter((s.voice, s.picture) for s in speech) == {
        (False, None): 1634,
        (True, None): 1787,
    }
    assert len({s.attack for s in speech if s.voice}) == 59
    assert Counter((s.still, s.voice) for s in faces) == {(True, None): 2581, (False, None): 108}


def test_asvspoof_finds_each_part_s_audio(shared, tmp_path):
    protocols = tmp_path / "LA/ASVspoof2019_LA_cm_protocols"
    shutil.copytree(shared / "benchmarks/asvspoof2019_la", protocols)

    samples = by_name(tmp_path)
    fake = samples["LA/ASVspoof2019_LA_eval/flac/LA_E_2834763.flac"]

    assert (fake.voice, fake.attack, fake.group, fake.part) == (True, "A11", "LA_0039", "test")
    assert Counter(s.part for s in samples.values()) == {"train": 50, "val": 50, "test": 85}


def test_in_the_wild_groups_by_speaker(shared):
    samples = by_name(shared / "benchmarks/in_the_wild")

    assert (samples["12.wav"].voice, samples["10.wav"].voice) == (False, True)
    assert samples["18.wav"].group == samples["20.wav"].group != samples["12.wav"].group


def test_faceforensics_lists_both_directions_of_the_downloaded_methods(tmp_path):
    for part, pair in {
        "train": ["001", "002"],
        "val": ["003", "004"],
        "test": ["005", "006"],
    }.items():
        write(tmp_path, f"splits/{part}.json", json.dumps([pair]))
    unseen = "manipulated_sequences/DeepFakeDetection/c40/videos/01_02__talk__X.mp4"
    write(tmp_path, unseen)
    write(tmp_path, "original_sequences/youtube/c40/videos/005.mp4")
    write(tmp_path, "manipulated_sequences/Face2Face/c40/videos/005_006.mp4")

    samples = by_name(tmp_path)
    fake = samples["manipulated_sequences/Face2Face/c40/videos/006_005.mp4"]

    assert Counter(s.attack for s in samples.values()) == {
        None: 6,
        "Face2Face": 6,
        "DeepFakeDetection": 1,
    }
    assert (fake.picture, fake.voice, fake.group, fake.part) == (True, None, "006", "test")
    assert samples["original_sequences/youtube/c40/videos/005.mp4"].picture is False
    assert samples[unseen].part is None


def test_in_celeb_df_one_means_real(tmp_path):
    listed = "1 Celeb-real/id1_0000.mp4\r\n0 Celeb-synthesis/id1_id2_0000.mp4\r\n"
    write(tmp_path, "List_of_testing_videos.txt", listed)
    write(tmp_path, "Celeb-real/id1_0000.mp4")
    write(tmp_path, "Celeb-synthesis/id3_id4_0000.mp4")

    assert [(s.picture, s.group, s.donors, s.part) for s in read_dataset(tmp_path)] == [
        (False, "id1", (), "test"),
        (True, "id1", ("id2",), "test"),
        (True, "id3", ("id4",), None),
    ]


def test_dfdc_keeps_a_fake_with_its_original_and_leaves_the_voice_unlabelled(tmp_path):
    first = {"a.mp4": {"label": "REAL"}, "b.mp4": {"label": "REAL", "original": None}}
    second = {"c.mp4": {"label": "FAKE", "original": "a.mp4"}}
    for number, entries in enumerate([first, second]):
        write(tmp_path, f"dfdc_train_part_{number}/metadata.json", json.dumps(entries))

    real, other, fake = read_dataset(tmp_path)

    assert fake == replace(real, path=tmp_path / "dfdc_train_part_1/c.mp4", picture=True)
    assert (real.picture, real.voice, other.group) == (False, None, "b.mp4")


def test_fakeavceleb_labels_picture_and_voice_apart(tmp_path):
    write(
        tmp_path,
        "meta_data.csv",
        "source,target1,target2,method,category,type,race,gender,path,\n"
        "id1,-,-,rtvc,B,RealVideo-FakeAudio,X,men,1.mp4,FakeAVCeleb/RealVideo-FakeAudio/X/men/id1\n"
        "id1,id2,-,fsgan,C,FakeVideo-RealAudio,X,men,2.mp4,FakeAVCeleb/FakeVideo-RealAudio/X/men/id1",
    )

    assert {name: (s.picture, s.voice, s.donors) for name, s in by_name(tmp_path).items()} == {
        "RealVideo-FakeAudio/X/men/id1/1.mp4": (False, True, ()),
        "FakeVideo-RealAudio/X/men/id1/2.mp4": (True, False, ("id2",)),
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("metadata.json", "[1]", "does not give a label"),
        ("metadata.json", "{", "is not JSON"),
        ("splits/train.json", "[1]", "not a list of pairs"),
        ("original_sequences/youtube/a", "", "official splits/"),
        ("List_of_testing_videos.txt", "1\n", "line 1: expected 2 fields"),
        ("holiday.txt", "", "has no manifest.csv"),
    ],
)
def test_a_broken_layout_is_refused_with_its_cause(tmp_path, name, text, message):
    write(tmp_path, name, text)

    with pytest.raises(DatasetError, match=message):
        read_dataset(tmp_path)
