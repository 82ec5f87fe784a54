import os
import time

from annotator_gui import cache
from annotator_gui.locations import cache_folder


def test_the_longest_unused_files_go_first_and_nothing_beside_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path))
    monkeypatch.setattr(cache.size, "GIGABYTE", 100)
    (tmp_path / "mine.txt").write_text("not the app's")
    for days, name in enumerate("abcde", 1):
        file = cache.CachedFile("tables", name).prepared_path()
        file.write_bytes(bytes(100))
        os.utime(file, (time.time() - days * 86400,) * 2)
    cache.CachedFile("tables", "e").mark_used()
    cache.set_cache_limit(3)

    cache.trim_cache()
    assert sorted(file.name for file in cache_folder("tables").iterdir()) == ["a", "b", "e"]
    cache.clear_cache()
    assert cache.cache_size() == 0
    assert (tmp_path / "mine.txt").exists()
