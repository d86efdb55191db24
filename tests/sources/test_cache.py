import os

from skillyard.sources import cache


def test_what_is_long_unused_or_left_behind_is_swept_away():
    old, fresh = cache.place("downloads", "old"), cache.place("downloads", "fresh")
    cache.save(old, [b"old"])
    (cache.folder() / "drafts/killed/repository").mkdir(parents=True)
    for path in (old, cache.folder() / "drafts/killed", cache.folder() / "swept"):
        os.utime(path, (0, 0))
    cache.save(fresh, [b"fresh"])
    assert list(cache.folder().glob("*/*")) == [fresh]
