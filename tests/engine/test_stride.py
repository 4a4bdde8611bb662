"""Frames on a made-up clock, where each costs a noisy overhead and so much for a sample."""

import random

import pytest

from hebbench.engine.stride import Stride

PER_SAMPLE, FRAME = 1e-5, 0.013


def frames_a_second_and_share_for_samples(overhead):
    stride, noise, samples, seconds = Stride(), random.Random(0), 0, 0.0
    for _ in range(100):
        played = stride.cut(10**15)
        took = overhead * noise.lognormvariate(0, 0.3) + played * PER_SAMPLE
        stride.learn(played, took, FRAME)
        samples, seconds = samples + played, seconds + took
    return 100 / seconds, samples * PER_SAMPLE / seconds


def test_quick_frames_keep_up_with_the_screen():
    rate, share = frames_a_second_and_share_for_samples(0.002)
    assert rate > 60
    assert share > 0.75


@pytest.mark.parametrize("overhead", [0.013, 0.03, 0.1])
def test_a_busy_window_does_not_make_the_run_crawl(overhead):
    rate, share = frames_a_second_and_share_for_samples(overhead)
    assert rate > 0.5 / overhead
    assert share > 0.15


def test_costly_samples_are_cut_down_within_a_few_frames():
    stride, played = Stride(), []
    for _ in range(40):
        played.append(stride.cut(10**15))
        stride.learn(played[-1], 0.002 + 0.01 * played[-1], FRAME)
    assert max(played[2:]) <= 64
    assert max(played[20:]) <= 3
