"""What validating a domain costs, and how soon drift is caught.

python benchmarks/domains.py validation CORPUS/speech
python benchmarks/domains.py drift CORPUS/speech
"""

import os
import random
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZipFile

import click
import numpy as np
from scipy.signal import fftconvolve

from benchmarks.timing import timed
from countersign.scratch import scratch_home
from countersign.serving import prepare_database
from detection.engine.datasets import read_dataset
from detection.engine.extraction import extract
from detection.engine.media.codecs import sound_through
from detection.engine.media.sound import RATE_HZ, Sound
from detection.engine.scoring import judge, load_model, score_file

CORPUS = click.argument("corpus", type=click.Path(exists=True, path_type=Path))
#: The first genuine clips in `shuffled` order chose drift's constants, and are left out here.
USED_FOR_TUNING = 500
REFERENCE, SHIFTED, BEFORE_THE_SHIFT, GIVE_UP_AFTER, TRIALS = 100, 150, 30, 200, 100


@click.group()
@click.pass_context
def main(context):
    context.with_resource(scratch_home())
    os.environ["DJANGO_SETTINGS_MODULE"] = "countersign.settings"
    prepare_database()


def shuffled(corpus):
    clips = read_dataset(corpus)
    random.Random(0).shuffle(clips)
    return clips


@main.command()
@CORPUS
@click.option("--clips", "count", default=500, show_default=True)
def validation(corpus, count):
    """The whole validation job, against the engine alone scoring the same files."""
    from django.core.files import File

    from countersign.stage import Stage
    from detection.domains import actions, samples
    from detection.domains.jobs import validation  # noqa: F401  (A worker imports it once.)
    from detection.domains.models import Domain
    from detection.domains.rules import Source
    from detection.registry.actions import start_retraining
    from governance.files import store
    from governance.jobs.running import run_job

    clips, model, sam = shuffled(corpus)[:count], load_model(), Stage().security
    media = score_file(clips[0].path).media  # Also loads the networks.
    source = Source.of("other", media)
    domain = Domain.objects.create(name=source.name, media=asdict(media), **asdict(source))
    by = {"domain_id": domain.pk, "actor": sam}

    with TemporaryFile() as packed:
        with ZipFile(packed, "w") as archive:
            for clip in clips:
                label = "synthetic" if clip.voice else "genuine"
                archive.write(clip.path, f"{label}/{clip.group.replace('/', ' ')}/{clip.path.name}")
        file = store(File(packed, "set.zip"), samples.FOLDER)
    with timed("Taking in the zip"):
        run_job(samples.upload(**by, files=[file], labels={}).job_id)
    domain.samples.update(in_format=True)  # A few of the shortest are in the next bitrate band.

    def validate(what):
        with timed(what) as taken:
            [made] = actions.start_validation(**by, model=model.label, budget=0.02)
            run_job(made.job_id)
        made.refresh_from_db()
        click.echo(f"  {made.report['judged']} judged, {made.report['reused']} reused")
        return taken

    def score():
        with timed(f"Scoring {len(clips)} clips") as taken:
            for clip in clips:
                score_file(clip.path, model=model)
        return taken

    # Scored before and after, so that a machine that warms up or slows down favours neither.
    before, first, after = score(), validate("Validating them"), score()
    click.echo(f"  {2 * first.wall_s / (before.wall_s + after.wall_s):.2f} times, by the clock")
    click.echo(f"  {2 * first.cpu_s / (before.cpu_s + after.cpu_s):.2f} times, in CPU")
    validate("Validating them again")
    with timed("Retraining on them"):
        run_job(start_retraining(**by, budget=0.02).job_id)


def shifts(rng):
    """Each happens before the recorder, so the file's format, and its domain, stay the same."""

    def noise(sound):
        return sound + rng.normal(0, sound.std() / 10, len(sound))

    def room(sound):
        times_s = np.arange(int(0.3 * RATE_HZ)) / RATE_HZ
        echo = np.r_[1, 0.05 * rng.normal(size=len(times_s)) * 1000 ** (-times_s / 0.3)]
        return fftconvolve(sound, echo)[: len(sound)]

    return {
        "Noise at 20 dB below the speech": noise,
        "A room with 0.3 s of echo": room,
        "A G.711 leg before the recorder": lambda s: sound_through(s, "pcm_mulaw", rate_hz=8000),
        "A GSM leg before the recorder": lambda s: sound_through(s, "gsm", rate_hz=8000),
        "Opus at 8 kbit/s before the recorder": lambda s: sound_through(
            s, "libopus", rate_hz=16_000, bitrate_bps=8000
        ),
    }


@main.command()
@CORPUS
def drift(corpus):
    """Each trial takes a reference from half the speakers, and live calls from the others."""
    from detection.drift import rules

    clips, model, rng = shuffled(corpus), load_model(), np.random.default_rng(1)
    genuine = [clip for clip in clips if not clip.voice][USED_FOR_TUNING:]

    def heard(clips, shift=None):
        def degrade(event):
            if shift and isinstance(event, Sound) and len(event.samples) > RATE_HZ // 10:
                return replace(event, samples=shift(event.samples).astype(np.float32))
            return event

        seen = []
        for clip in clips:
            embeddings = extract(clip.path, voice=model.voice_encoder, faces=None, degrade=degrade)
            result = judge(embeddings, model)
            if result.voice and result.voice.score is not None:
                seen.append(rules.Seen(result.voice.score, result.voice_embedding, clip.group))
        return seen

    def draw(pool, count):
        return [pool[n] for n in rng.integers(len(pool), size=count)]

    def first_alarm(reference, live):
        levels = np.maximum(
            rules.score_levels([each.score for each in reference], live),
            rules.embedding_levels([each.embedding for each in reference], live),
        )
        return int(np.argmax(levels >= 1)) + 1 if levels.max() >= 1 else None

    def false_alarms(reference, live):
        count = 0
        while live and (at := first_alarm(reference, live)):
            count, live = count + 1, live[at:]
        return count

    usual = heard(genuine)
    shifted = {name: heard(genuine[:SHIFTED], shift) for name, shift in shifts(rng).items()}
    fakes = heard([clip for clip in clips if clip.voice][-SHIFTED:])
    shifted["Every call is a fake"] = fakes
    shifted["One call in four is a fake"] = fakes + usual[: 3 * len(fakes)]

    sizes = Counter(each.speaker for each in usual)
    alarms, delays = Counter(), {name: [] for name in shifted}
    for _ in range(TRIALS):
        known = set(rng.choice(sorted(sizes), len(sizes) // 2, replace=False))
        pool = [each for each in usual if each.speaker in known]
        reference = [pool[n] for n in rng.permutation(len(pool))[:REFERENCE]]
        others = [each for each in usual if each.speaker not in known]
        alarms["many callers"] += false_alarms(reference, draw(others, 1000))

        regulars = rng.choice([name for name in sorted(sizes) if sizes[name] >= 10], 5, False)
        theirs = [each for each in usual if each.speaker in regulars]
        sampled = {id(each) for name in regulars for each in _of(theirs, name)[:5]}
        later = [each for each in theirs if id(each) not in sampled]
        strangers = [each for each in reference if each.speaker not in regulars]
        with_them = [each for each in theirs if id(each) in sampled] + strangers
        alarms["five callers, in the set"] += false_alarms(with_them[:REFERENCE], draw(later, 1000))
        alarms["five callers, not in it"] += false_alarms(strangers, draw(later, 1000))

        for name, calls in shifted.items():
            after = draw([each for each in calls if each.speaker not in known], GIVE_UP_AFTER)
            at = first_alarm(reference, draw(others, BEFORE_THE_SHIFT) + after)
            if at is None or at > BEFORE_THE_SHIFT:
                delays[name].append(at - BEFORE_THE_SHIFT if at else np.inf)

    click.echo(f"{model.label}, {TRIALS} trials. False alarms for 1,000 unchanged recordings:")
    for name, count in alarms.items():
        click.echo(f"  {name:<40}{count / TRIALS:6.2f}")
    click.echo("Recordings until drift is caught: median, nine trials in ten, share within 30")
    for name, taken in delays.items():
        median, most = np.quantile(taken, [0.5, 0.9], method="higher")
        click.echo(f"  {name:<40}{median:6.0f}{most:6.0f}{np.mean(np.less_equal(taken, 30)):6.0%}")


def _of(seen, speaker):
    return [each for each in seen if each.speaker == speaker]


if __name__ == "__main__":
    main()
