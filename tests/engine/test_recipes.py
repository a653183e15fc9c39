"""The published detectors, each trained on small clips with a mark planted in the fakes."""

import sys
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image, ImageEnhance, ImageFilter
from scipy.special import expit

from detection.engine.commands.train import train
from detection.engine.datasets import DatasetError, Fold, Sample, read_dataset
from detection.engine.embeddings import Embeddings
from detection.engine.encoders.backbones import BackboneMissing
from detection.engine.encoders.tops import Fused, Mlp, Recurrent, resampled
from detection.engine.encoders.transformers import VIT, AstFromVit, Vit, log_mel
from detection.engine.evaluation.metrics import auc
from detection.engine.faces import mesh
from detection.engine.faces.finder import crop, find_faces
from detection.engine.faces.opencv import opencv
from detection.engine.media.sound import RATE_HZ
from detection.engine.model import load_model
from detection.engine.networks.export import eager
from detection.engine.networks.fusion import Joined
from detection.engine.results import Outcome
from detection.engine.scoring import embed_file, judge, score_file
from detection.engine.training.fitting import Example, refit
from detection.engine.training.loop import as_arrays
from detection.engine.training.recipes import Job, mavdformer
from detection.engine.training.tops import Lesson, undersampled
from tests.engine.support import DEMO, heard, seen, write_sound, write_video

PARTS = ["train"] * 12 + ["val"] * 8 + ["test"] * 16
QUICK = {
    "mavdformer": ["frames=2", "epochs=4", "blocks=1", "ast=vit"],
    "resnet-mlp": ["frames=2", "epochs=12", "copies=1"],
    "landmark-rnn": ["frames=2", "epochs=12"],
}


@pytest.fixture(scope="module")
def portrait():
    picture = seen(DEMO / "video_call.mp4")
    return crop(picture, find_faces(picture)[0], size_px=96, margin=1.5)


@pytest.fixture(scope="module")
def speech_sample():
    return heard(DEMO / "video_call.mp4")[: round(1.5 * RATE_HZ)]


@pytest.fixture(scope="module")
def clips(tmp_path_factory, portrait, speech_sample):
    """Every other clip is blurred and whistles. The shuffled labels are blind to this."""
    folder, rng = tmp_path_factory.mktemp("clips"), np.random.default_rng(0)
    whistle = 0.05 * np.sin(2 * np.pi * 3000 * np.arange(len(speech_sample)) / RATE_HZ)
    for number in range(len(PARTS)):
        marked = number % 2
        pictures = [
            ImageEnhance.Brightness(portrait.rotate(rng.uniform(-4, 4)))
            .enhance(rng.uniform(0.85, 1.15))
            .filter(ImageFilter.GaussianBlur(1.2 * marked))
            for _ in range(2)
        ]
        sound = rng.uniform(0.5, 1) * speech_sample + rng.normal(0, 1e-3, len(speech_sample))
        sound += marked * whistle
        write_video(folder / f"{number}.mp4", pictures, sound=sound.astype(np.float32))
    for name, period in ("planted", 1), ("shuffled-a", 2), ("shuffled-b", 4):
        labels = [("real", "fake")[number // period % 2] for number in range(len(PARTS))]
        rows = [f"{n}.mp4,{labels[n]},{labels[n]},{part}" for n, part in enumerate(PARTS)]
        (folder / f"{name}.csv").write_text("\n".join(["path,voice,picture,part", *rows]))
    return folder


def trained(recipe, data, out, *settings):
    words = [recipe, data, "--out", out, "--work", data.parent / "work"]
    words += [f"--set={setting}" for setting in [*QUICK[recipe], *settings]]
    CliRunner().invoke(train, list(map(str, words)), catch_exceptions=False, standalone_mode=False)
    return load_model(out)


@pytest.fixture(scope="module", params=list(QUICK))
def model(request, clips):
    return trained(request.param, clips / "planted.csv", clips / request.param)


@pytest.fixture(scope="module")
def unseen(model, clips):
    samples = [sample for sample in read_dataset(clips / "planted.csv") if sample.part == "test"]
    return [Example(sample, embed_file(sample.path, model=model)) for sample in samples]


def aucs(model, examples, labels):
    results = [judge(example.embeddings, model) for example in examples]
    tracks = [{"voice": r.voice, "faces": r.faces[0], "fused": r.fused} for r in results]
    return {name: auc(labels, [each[name].score for each in tracks]) for name in model.branches}


def test_a_recipe_learns_a_planted_signal_and_not_from_shuffled_labels(model, clips, unseen):
    recipe = model.recipe["name"]

    def shuffled_aucs(name):
        misled = trained(recipe, clips / f"{name}.csv", clips / f"{recipe}-{name}")
        labels = [s.picture for s in read_dataset(clips / f"{name}.csv") if s.part == "test"]
        return list(aucs(misled, unseen, labels).values())

    learned = aucs(model, unseen, [example.sample.picture for example in unseen])
    # On sixteen clips, chance alone has a deviation of 0.15, so two shuffles are averaged.
    by_chance = np.mean([shuffled_aucs("shuffled-a"), shuffled_aucs("shuffled-b")], axis=0)

    assert set(learned) == ({"voice", "faces", "fused"} if recipe == "mavdformer" else {"faces"})
    assert min(learned.values()) > 0.95
    assert by_chance.max() < 0.8


def test_a_recording_without_sound_or_without_a_face_gets_a_reason(
    model, portrait, speech_sample, tmp_path
):
    silent = score_file(write_video(tmp_path / "a.mp4", [portrait] * 5), model=model)
    blank = score_file(write_video(tmp_path / "b.mp4", [Image.new("RGB", (96, 96))]), model=model)
    faceless = score_file(write_sound(tmp_path / "c.wav", speech_sample), model=model)

    assert silent.faces[0].score is not None
    assert silent.voice is silent.fused is faceless.fused is None
    assert (blank.outcome, blank.reason) == (Outcome.UNSCORABLE, "No face was found to judge.")
    if "voice" in model.branches:
        assert faceless.voice.score is not None
    else:
        assert faceless.outcome is Outcome.UNSCORABLE
        assert faceless.reason == "This model does not judge sound."


def test_a_model_with_tops_can_be_refitted_to_new_labels(model, unseen, tmp_path):
    faces_only = replace(model, branches={"faces": model.branches["faces"]})
    flipped = [
        replace(e, sample=replace(e.sample, picture=not e.sample.picture, part=None))
        for e in unseen
    ]

    refit(faces_only, flipped, out=tmp_path, name="challenger")

    labels = [example.sample.picture for example in flipped]
    assert aucs(load_model(tmp_path), flipped, labels)["faces"] > 0.9


@pytest.mark.parametrize("model", ["mavdformer"], indirect=True)
def test_the_vote_is_the_mean_of_three_and_the_more_suspicious_still_decides(model, clips, unseen):
    unvoted = trained("mavdformer", clips / "planted.csv", clips / "unvoted", "vote=false")
    embeddings = unseen[0].embeddings

    def probability(model, name):
        vectors = model.features(embeddings).series(name)[0].vectors
        return expit(model.branches[name].head.decide(vectors).mean())

    def outcome(**biases):
        branches = {
            name: replace(branch, head=replace(branch.head, bias=np.array(biases[name])))
            for name, branch in model.branches.items()
        }
        return judge(embeddings, replace(model, branches=branches)).outcome

    voters = [probability(unvoted, name) for name in ("faces", "voice", "fused")]
    assert probability(model, "fused") == pytest.approx(np.mean(voters), abs=1e-4)
    assert outcome(voice=-99, faces=-99, fused=-99) is Outcome.NO_SIGN
    assert outcome(voice=99, faces=-99, fused=-99) is Outcome.SYNTHETIC


def test_fusion_learns_that_a_real_face_with_a_cloned_voice_is_fake():
    clips = [
        Sample(path=Path(f"{voice}{picture}"), voice=voice, picture=picture, group="")
        for voice, picture in [(False, False), (True, False), (False, True), (None, False)]
    ]
    examples = [Example(clip, Embeddings()) for clip in clips]

    lesson = Lesson("fused", examples, Fold(clips, []), Job(clips, Path(), 0)).on_either_track()

    assert [example.label("fused") for example in lesson.examples] == [False, True, True, False]
    assert lesson.fold.train == [example.sample for example in lesson.examples]


@pytest.mark.parametrize("track", ["faces", "voice"])
def test_one_track_can_be_trained_alone(clips, track):
    model = trained("mavdformer", clips / "planted.csv", clips / track, f"tracks={track}")

    assert list(model.branches) == [track]


@pytest.mark.parametrize(
    ("fusion", "width"), [("both", 1024), ("attention", 512), ("weights", 512)]
)
def test_each_kind_of_fusion_depends_on_both_tracks(fusion, width):
    network, runs = Joined(8, fusion, [16], 0), torch.randn(1, 4, 16, requires_grad=True)

    network(runs).sum().backward()

    assert network.dense[0].in_features == width
    assert all(half.any() for half in runs.grad.split(8, dim=2))


@pytest.mark.parametrize(
    "top",
    [
        Mlp(width=8, layers=[6, 4], dropout=0.5),
        Recurrent(width=8, span=6, distances=2, hidden=8, dropout=0.5),
        Fused(width=8, span=6, fusion="both", layers=[16], dropout=0.5),
    ],
    ids=lambda top: top.name,
)
def test_an_exported_top_agrees_with_torch(top):
    torch.manual_seed(0)
    top = replace(top, tuned=as_arrays(top.network()))
    runs = torch.randn(1, top.span, top.width)

    assert top.run(runs.numpy()) == pytest.approx(eager(top)(runs).ravel().tolist(), abs=1e-5)


def test_the_quantised_transformers_agree_with_torch(portrait, speech_sample):
    inputs = {
        Vit(looks=2, blocks=1): np.array(portrait.resize((224, 224)))[None],
        AstFromVit(blocks=1): log_mel(speech_sample),
    }
    for encoder, each in inputs.items():
        exact = eager(encoder)(torch.from_numpy(each)).detach().ravel()
        assert np.corrcoef(encoder.run(each), exact)[0, 1] > 0.9999  # Plain int8 gives 0.992.


def test_the_ast_starts_from_vit_only_where_its_own_weights_cannot_be_had(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_MODELS", str(tmp_path))

    assert mavdformer.voice_encoder(mavdformer.Settings()).backbone == VIT
    with pytest.raises(BackboneMissing, match="ast-finetuned"):
        mavdformer.voice_encoder(mavdformer.Settings(ast="audioset"))

    weights = tmp_path / mavdformer.AST.repository / "model.safetensors"
    weights.parent.mkdir(parents=True)
    weights.touch()
    assert mavdformer.voice_encoder(mavdformer.Settings()).backbone == mavdformer.AST


@pytest.mark.parametrize("count", range(1, 8))
def test_a_short_run_is_stretched_and_comes_back_in_its_own_order(count):
    rows = np.arange(count)[:, None]

    assert resampled(resampled(rows, 7), count).tolist() == rows.tolist()


def test_undersampling_gives_the_papers_counts():
    labels = np.r_[np.zeros(3264, bool), np.ones(15228, bool)]

    kept = undersampled(labels, 1.2, np.random.default_rng(0))

    assert np.bincount(labels[np.unique(kept)]).tolist() == [3264, 3916]


def test_the_six_distances_fit_a_face_and_ignore_zoom():
    picture = seen(DEMO / "video_call.mp4")
    face = find_faces(picture)[0]

    near, far = (mesh.distances(crop(picture, face, size_px=224, margin=m)) for m in (1.3, 1.7))

    left_eye, right_eye, inner_lips, outer_lips, nose_base, nose_top = near
    assert near == pytest.approx(far, abs=0.05)
    assert nose_top < left_eye < nose_base < inner_lips < outer_lips < 1
    assert left_eye == pytest.approx(right_eye, abs=0.05)


def test_a_face_mesh_that_is_not_the_pinned_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_MODELS", str(tmp_path))
    (tmp_path / mesh.FILE).parent.mkdir()
    (tmp_path / mesh.FILE).write_bytes(b"something else")

    with pytest.raises(BackboneMissing, match="is not MediaPipe's face mesh"):
        mesh.model_file()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    opencv.cache_clear()

    with pytest.raises(click.ClickException, match=r"pip install '\.\[recipes\]'"):
        opencv()


def test_a_recipe_for_faces_refuses_data_without_any(tmp_path, speech_sample):
    rows = [
        f"{write_sound(tmp_path / f'{n}.wav', speech_sample)},{('real', 'fake')[n % 2]}"
        for n in range(4)
    ]
    (tmp_path / "manifest.csv").write_text("\n".join(["path,label", *rows]))

    with pytest.raises(DatasetError, match="too few genuine and synthetic faces"):
        trained("resnet-mlp", tmp_path / "manifest.csv", tmp_path / "model")
