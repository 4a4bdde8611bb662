from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest

import hebbench_resources as resources


def test_digits_are_the_published_set():
    images, labels = resources.digits()
    assert (images.shape, images.dtype, images.max()) == ((1797, 64), np.uint8, 16)
    assert images[0, :8].tolist() == [0, 0, 5, 13, 9, 1, 0, 0]
    assert np.bincount(labels).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]


def test_faces_are_three_different_grey_pictures():
    faces = resources.faces()
    assert (faces.shape, faces.dtype) == ((3, 2304), np.float64)
    assert 0 <= faces.min() < 30 and 200 < faces.max() <= 255
    assert np.linalg.matrix_rank(faces) == 3


def test_shared_arrays_cannot_be_changed():
    for array in (*resources.digits(), resources.faces()):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_every_icon_is_svg_that_takes_the_theme_colour():
    folder = files(resources) / "icons"
    names = [file.name.removesuffix(".svg") for file in folder.iterdir() if file.name != "LICENSE"]
    assert "play" in names
    for name in names:
        assert ElementTree.fromstring(resources.icon(name)).get("stroke") == "currentColor"


def test_samples_are_found_by_name():
    assert resources.sample_path("iris") == resources.sample_path("iris.csv")
    assert len(resources.sample_path("wine").read_text().splitlines()) == 1 + 178
    with pytest.raises(FileNotFoundError, match="rose"):
        resources.sample_path("rose")
