from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from annotation.media import open_source
from annotation.media.cursors import frame_at
from annotation.media.images import decode_image, image_size
from granreview.errors import InputError
from tests.annotation.clips import HEIGHT, WIDTH, number_of, picture, write_clip

NTSC = Fraction(30000, 1001)
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=12:scenecut=0"}
OPEN_GOP = {"x264-params": "bframes=3:b-adapt=0:keyint=10:scenecut=0:open-gop=1"}
CLIPS = {
    "b-frames.mp4": {"options": B_FRAMES},
    "open-gop.mp4": {"options": OPEN_GOP},
    "b-frames.mov": {"options": B_FRAMES},
    "b-frames.mkv": {"options": B_FRAMES},
    "long-sound.mkv": {"options": B_FRAMES, "sound_s": 4},
    "long-sound.mp4": {"options": B_FRAMES, "sound_s": 4},
    "b-frames.avi": {"options": B_FRAMES},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2", "g": "9"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "raw.avi": {"codec": "rawvideo", "pix_fmt": "yuyv422"},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "12", "cpu-used": "8"}},
    "camcorder.ts": {"options": B_FRAMES},
}


@pytest.mark.parametrize("name", CLIPS)
def test_every_frame_has_its_number_and_time_however_it_is_reached(tmp_path, name):
    path = write_clip(tmp_path / name, rate=NTSC, **CLIPS[name])
    assert number_of(next(open_source(path).frames(29)).rgb()) == 29  # Before any index exists.

    source = open_source(path)
    frames = list(source.frames())
    assert [(frame.index, number_of(frame.gray())) for frame in frames] == [(n, n) for n in range(40)]
    assert [frame.time_s for frame in frames] == pytest.approx([float(n / NTSC) for n in range(40)], abs=1e-6)

    source.index.save_beside(path)
    indexed = open_source(path)
    for start in range(40):
        sought = list(indexed.frames(start, start + 2))
        assert [frame.index for frame in sought] == list(range(40))[start : start + 2]
        assert all(np.array_equal(frame.rgb(), frames[frame.index].rgb()) for frame in sought)
    assert list(indexed.frames(40)) == []


@pytest.mark.parametrize("name", ["b-frames.mp4", "b-frames.mkv", "b-frames.avi", "mpeg4.avi", "mjpeg.avi"])
def test_a_seek_does_not_decode_from_the_start(tmp_path, name, monkeypatch):
    source = open_source(write_clip(tmp_path / name, count=200, **CLIPS[name]))
    list(source.frames())
    decoded = []
    decode = source._decode
    monkeypatch.setattr(source, "_decode", lambda *args: (decoded.append(1) or one for one in decode(*args)))
    assert number_of(next(source.frames(190)).rgb()) == 190
    assert len(decoded) < 50


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_variable_rate_keeps_each_frames_own_time(tmp_path, suffix):
    times_ms = np.cumsum([0, *np.random.default_rng(1).choice([20, 40, 120], 39)]).tolist()
    source = open_source(write_clip(tmp_path / f"phone{suffix}", options=B_FRAMES, times_ms=times_ms))
    assert [frame.time_s * 1000 for frame in source.frames()] == pytest.approx(times_ms, abs=1)
    assert [number_of(next(source.frames(n)).rgb()) for n in (37, 13, 24)] == [37, 13, 24]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_tags_are_applied_once(tmp_path, turns, mirrored):
    path = write_clip(
        tmp_path / "phone.mp4",
        count=8,
        store=lambda rgb: np.rot90(rgb[:, ::-1] if mirrored else rgb, -turns),
        tag=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    source = open_source(path)
    frame = next(source.frames(5))
    assert (source.width_px, source.height_px) == (WIDTH, HEIGHT)
    assert number_of(frame.gray()) == 5
    assert np.abs(frame.rgb().astype(int) - picture(5)).mean() < 5


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_title_in_another_encoding_does_no_harm(tmp_path, suffix):
    tag = {"title": "TITLE.", "handler_name": "TITLE."}
    path = write_clip(tmp_path / f"camera{suffix}", 8, tag=lambda stream: stream.metadata.update(tag))
    assert b"TITLE." in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"TITLE.", "砂粒子".encode("gbk")))
    assert [number_of(frame.gray()) for frame in open_source(path).frames()] == list(range(8))


def test_anamorphic_video_gets_square_pixels(tmp_path):
    def tag(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)

    source = open_source(write_clip(tmp_path / "dv.avi", 8, "mpeg4", store=lambda rgb: rgb[:, ::2], tag=tag))
    assert (source.width_px, source.height_px) == (WIDTH, HEIGHT)
    assert number_of(next(source.frames(6)).rgb()) == 6
    assert "not square" in source.notes[0]


def test_interlaced_video_shows_one_moment_only(tmp_path):
    def comb(rgb):
        rgb[1::2] = 255 - rgb[1::2]
        return rgb

    options = {"x264-params": "tff=1:qp=1"}
    source = open_source(write_clip(tmp_path / "fields.mp4", 8, options=options, store=comb))
    gray = next(source.frames(5)).gray()
    assert "interlaced" in source.notes[0]
    assert number_of(gray) == number_of(gray[1:]) == 5


def test_ten_bit_video_keeps_its_depth(tmp_path):
    source = open_source(write_clip(tmp_path / "deep.mkv", 4, "ffv1", pix_fmt="yuv420p10le"))
    gray = next(source.frames(3)).gray()
    assert (gray.dtype, source.white_level, number_of(gray, 1023)) == (np.uint16, 1023, 3)


def test_frames_can_be_converted_later_on_other_threads(tmp_path):
    frames = list(open_source(write_clip(tmp_path / "clip.mp4")).frames())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda frame: number_of(frame.rgb()), frames)) == list(range(40))


def test_cursors_give_the_right_frame_in_any_order(tmp_path):
    path = write_clip(tmp_path / "clip.mp4", 100, options=B_FRAMES)
    wanted = [*range(30, 45), *range(60, 20, -1), *np.random.default_rng(0).integers(0, 100, 40).tolist()]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda n: number_of(frame_at(path, n).rgb()), wanted)) == wanted


@pytest.mark.parametrize("name", ["b-frames.mp4", "b-frames.mkv", "long-sound.mkv", "mjpeg.avi", "vp9.webm"])
@pytest.mark.parametrize("index_first", [False, True])
def test_a_file_cut_short_is_refused(tmp_path, name, index_first):
    faststart = {"movflags": "+faststart"} if index_first and name.endswith("mp4") else None
    path = write_clip(tmp_path / name, 120, container_options=faststart, **CLIPS[name])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="cut short"):
        list(open_source(path).frames())


def test_a_playlist_cannot_open_another_file(tmp_path):
    write_clip(tmp_path / "private.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with av.open(tmp_path / "list.mp4") as unguarded:
        assert unguarded.streams.video
    with pytest.raises(InputError, match="not an MP4"):
        open_source(tmp_path / "list.mp4")


@pytest.mark.parametrize(
    ("scale", "dtype", "layout"),
    [
        (1, np.uint8, {}),
        (257, np.uint16, {"compression": "lzw"}),
        (1023 / 255, np.uint16, {"byteorder": ">"}),
    ],
)
def test_tiff_stacks_look_the_same_at_any_depth(tmp_path, scale, dtype, layout):
    pages = np.array([picture(n)[..., 1] for n in range(12)])
    stored = np.rint(pages * float(scale)).astype(dtype)
    tifffile.imwrite(tmp_path / "stack.tif", stored, **layout)
    frames = list(open_source(tmp_path / "stack.tif").frames(3))
    assert np.array_equal([frame.gray() for frame in frames], stored[3:])
    assert np.array_equal([frame.rgb()[..., 0] for frame in frames], pages[3:])
    assert frames[0].time_s is None


def test_an_imagej_stack_with_one_directory_gives_every_frame(tmp_path):
    pages = np.array([picture(n)[..., 1] for n in range(6)])
    tifffile.imwrite(tmp_path / "big.tif", pages, imagej=True, truncate=True, metadata={"axes": "TYX"})
    assert [number_of(frame.gray()) for frame in open_source(tmp_path / "big.tif").frames()] == list(range(6))


def test_a_stack_cut_short_is_refused(tmp_path):
    path = tmp_path / "stack.tif"
    with tifffile.TiffWriter(path) as stack:
        for number in range(10):
            stack.write(picture(number)[..., 1], metadata=None)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"cut short|damaged"):
        list(open_source(path).frames())


def test_images_come_in_natural_order_among_clutter(tmp_path):
    for number, name in enumerate(["IMG_1.PNG", "img_2.png", "img_10.jpg"]):
        Image.fromarray(picture(number)).save(tmp_path / name)
    for name in ("Thumbs.db", "._img_2.png", ".DS_Store"):
        (tmp_path / name).write_bytes(b"clutter")
    source = open_source(tmp_path)
    assert [number_of(frame.rgb()) for frame in source.frames()] == [0, 1, 2]
    assert "numbering jumps" in source.notes[0]


def test_images_of_two_sizes_are_refused(tmp_path):
    Image.fromarray(picture(0)).save(tmp_path / "1.png")
    Image.fromarray(picture(1)[:30]).save(tmp_path / "2.png")
    with pytest.raises(InputError, match=r"2\.png is 128×30"):
        [frame.gray() for frame in open_source(tmp_path).frames()]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_exif_orientation_agrees_with_pillow(tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"photo{suffix}"
    exif[0x0112] = orientation
    Image.fromarray(picture(5)).save(path, exif=exif)
    with Image.open(path) as image:
        upright = np.array(ImageOps.exif_transpose(image))
    assert np.array_equal(decode_image(path.read_bytes(), path.name), upright)
    assert image_size(path, path.name) == upright.shape[1::-1]


def test_an_orientation_tag_without_a_value_is_damage(tmp_path):
    exif, path = Image.Exif(), tmp_path / "photo.jpg"
    exif[0x0112] = 6
    Image.fromarray(picture(5)).save(path, exif=exif)
    entry = bytes.fromhex("0112 0003")  # The tag and its type. The number of values follows.
    data = path.read_bytes().replace(entry + b"\0", entry + b"\1", 1)
    for read in (decode_image, image_size):
        with pytest.warns(UserWarning), pytest.raises(InputError, match="damaged"):
            read(data, path.name)


def test_sixteen_bit_pngs_keep_their_low_bits(tmp_path):
    deep = picture(9).astype(np.uint16) * 4
    for stored in (deep, deep[..., 1]):
        data = cv2.imencode(".png", stored[..., ::-1] if stored.ndim == 3 else stored)[1].tobytes()
        assert np.array_equal(decode_image(data, "deep.png"), stored)


def test_a_clip_trimmed_between_keyframes_starts_at_its_first_shown_frame(tmp_path):
    """Phones and editors trim without encoding again: the file keeps earlier frames, marked as hidden."""
    whole = write_clip(tmp_path / "whole.mp4", options=B_FRAMES)
    with av.open(whole) as original, av.open(tmp_path / "trimmed.mp4", "w") as trimmed:
        stream = trimmed.add_stream_from_template(original.streams.video[0])
        for packet in original.demux():
            if packet.size:
                hidden = int(5 / 30 / packet.time_base + 0.5)
                packet.pts, packet.dts, packet.stream = packet.pts - hidden, packet.dts - hidden, stream
                trimmed.mux(packet)
    source = open_source(tmp_path / "trimmed.mp4")
    assert [number_of(frame.gray()) for frame in source.frames()] == list(range(5, 40))
    assert [number_of(next(source.frames(n)).gray()) for n in range(35)] == list(range(5, 40))


@pytest.mark.parametrize("pix_fmt", ["gray", "bgr24", "gray16le"])
def test_uncompressed_frames_of_odd_size_are_exact(tmp_path, pix_fmt):
    codec, name = ("ffv1", "odd.mkv") if pix_fmt == "gray16le" else ("rawvideo", "odd.avi")
    source = open_source(
        write_clip(tmp_path / name, 4, codec, pix_fmt=pix_fmt, store=lambda rgb: rgb[:47, :127])
    )
    frame = next(source.frames(3))
    assert frame.gray().shape == frame.rgb().shape[:2] == (47, 127)
    assert np.abs(frame.gray()[:24] / source.white_level - picture(3)[:24, :127, 0] / 255).max() < 0.01
