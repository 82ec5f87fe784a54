"""Large synthetic folders to time things on. Each is made once, and then kept."""

import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image
from scipy import sparse

from annotator_gui.arrays import chunks

TAGS = 1000
TOPICS = 400
WIDTH = 768  # of the vectors, as from a base-sized encoder
PER_FOLDER = 1000
PHOTO = (6000, 4000)


def tagged_folder(home, images):
    """Distinct pictures with .txt sidecars, and beside the folder a .npz of their vectors.

    Returns both paths. One image in ten is unlabelled, and one in 200 has a near copy.
    """
    folder, vectors_file = home / str(images), home / f"{images}.npz"
    if vectors_file.exists():
        return folder, vectors_file
    shutil.rmtree(folder, ignore_errors=True)
    random = np.random.default_rng(images)
    names = [f"roll_{row // PER_FOLDER:03}/IMG_{row:06}.jpg" for row in range(images)]
    tags, vectors = _tags_and_vectors(images, random)
    for start in range(0, images, PER_FOLDER):
        (folder / names[start]).parent.mkdir(parents=True)

    def write(row):
        seed = row - 1 if row % 200 == 199 else row
        picture(seed, (192, 128)).save(folder / names[row], quality=80 if seed == row else 60)
        if row % 10 != 5:
            sidecar = (folder / names[row]).with_suffix(".txt")
            sidecar.write_text(", ".join(f"tag{tag:03}" for tag in tags[row]))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(images)))
    np.savez(vectors_file, images=names, vectors=vectors)
    return folder, vectors_file


def table_folder(home, images, tags=TAGS, per_image=6, answered=1.0):
    """Tiny distinct pictures with one table of labels, and beside the folder their vectors.

    With `answered` under 1, the table has a column for each tag, filled in on about that share of
    the images, which differ from tag to tag.
    """
    name = f"{images}x{tags}"
    folder, vectors_file = home / name, home / f"{name}.npz"
    if vectors_file.exists():
        return folder, vectors_file
    shutil.rmtree(folder, ignore_errors=True)
    random = np.random.default_rng(images)
    names = [f"roll_{row // PER_FOLDER:04}/IMG_{row:07}.bmp" for row in range(images)]
    tag_lists, vectors = _tags_and_vectors(images, random, tags, per_image)
    Image.new("RGB", (8, 8)).save(blank := io.BytesIO(), "BMP")
    header = blank.getvalue()[: -8 * 8 * 3]
    for row, image in enumerate(names):
        if row % PER_FOLDER == 0:
            (folder / image).parent.mkdir(parents=True)
        (folder / image).write_bytes(header + random.bytes(8 * 8 * 3))
    if answered < 1:
        shares, truth = random.uniform(0.2, 1.8, tags) * answered, np.full((images, tags), "0")
        for row, has in enumerate(tag_lists):
            truth[row, has] = "1"
        cells = np.where(random.random(truth.shape) < shares, truth, "").tolist()
        lines = [",".join(["image", *(f"tag{tag:03}" for tag in range(tags))])]
        lines += [",".join([image, *row]) for image, row in zip(names, cells, strict=True)]
    else:
        cells = ("|".join(f"tag{tag:03}" for tag in has) for has in tag_lists)
        lines = ["image,tags", *map(",".join, zip(names, cells, strict=True))]
    (folder / "labels.csv").write_text("\n".join(lines))
    np.savez(vectors_file, images=names, vectors=vectors)
    return folder, vectors_file


def photo_folder(home, images=24):
    """24-megapixel JPEGs with a camera's grain, which is what makes such files slow to decode."""
    folder = home / "photos"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(images):
        if not (file := folder / f"DSC_{number:04}.jpg").exists():
            grain = Image.effect_noise((PHOTO[0] // 4, PHOTO[1] // 4), 40)
            grain = Image.fromarray(np.tile(np.asarray(grain), (4, 4))).convert("RGB")
            Image.blend(picture(number, PHOTO), grain, 0.1).save(file, quality=92)
    return folder


def picture(seed, size):
    blotches = np.random.default_rng(seed).integers(0, 256, (6, 9, 3), np.uint8)
    return Image.fromarray(blotches).resize(size, Image.Resampling.BILINEAR)


def _tags_and_vectors(images, random, tags=TAGS, draws=6):
    """Tags with a long tail, drawn from each image's topic. The vectors hint at both."""
    topic_count, choices = max(TOPICS, tags // 10), 2 * draws
    popularity = 1 / np.arange(10, tags + 10)
    of_topic = random.choice(tags, (topic_count, choices), p=popularity / popularity.sum())
    own = -(-tags // topic_count)  # so that every tag is in some topic
    of_topic[:, :own] = random.permutation(own * topic_count).reshape(topic_count, own) % tags
    topics = random.integers(topic_count, size=images)
    drawn = of_topic[topics[:, None], random.integers(choices, size=(images, draws))]
    counts = sparse.csr_array(
        (np.ones(drawn.size, np.float32), drawn.ravel(), np.arange(0, drawn.size + 1, draws)),
        (images, tags),
    )
    vectors = random.standard_normal((images, WIDTH), np.float32)
    meanings = random.standard_normal((tags, WIDTH), np.float32)
    looks = 3 * random.standard_normal((topic_count, WIDTH), np.float32)
    for rows in chunks(images):
        vectors[rows] = 7 * vectors[rows] + counts[rows] @ meanings + looks[topics[rows]]
    return [list(dict.fromkeys(row)) for row in drawn.tolist()], vectors
