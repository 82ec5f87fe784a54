"""Large synthetic folders to time things on. Each is made once, and then kept."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image
from scipy import sparse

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


def _tags_and_vectors(images, random):
    """About five tags each, with a long tail, drawn from a topic. The vectors hint at both."""
    popularity = 1 / np.arange(10, TAGS + 10)
    of_topic = random.choice(TAGS, (TOPICS, 12), p=popularity / popularity.sum())
    of_topic[:, :3] = random.permutation(3 * TOPICS).reshape(TOPICS, 3) % TAGS
    topics = random.integers(TOPICS, size=images)
    drawn = of_topic[topics[:, None], random.integers(12, size=(images, 6))]
    tags = [list(dict.fromkeys(row)) for row in drawn.tolist()]
    counts = sparse.csr_array(
        (np.ones(drawn.size, np.float32), drawn.ravel(), np.arange(0, drawn.size + 1, 6)),
        (images, TAGS),
    )
    vectors = 7 * random.standard_normal((images, WIDTH), np.float32)
    vectors += counts @ random.standard_normal((TAGS, WIDTH), np.float32)
    vectors += 3 * random.standard_normal((TOPICS, WIDTH), np.float32)[topics]
    return tags, vectors
