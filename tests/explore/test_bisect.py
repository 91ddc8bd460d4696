from hypothesis import given
from hypothesis import strategies as st

from lab.agents.openhands.install import Installer
from lab.explore.bisect import narrow


@given(st.data(), st.integers(2, 40))
def test_the_change_lies_after_the_first_release_named_and_by_the_last(data, count):
    releases = [f"1.{n}" for n in range(count)]
    change, blocked = data.draw(st.integers(1, count - 1)), data.draw(st.sets(st.sampled_from(releases[1:-1] or [""])))
    asked = []

    def like_newest(release):
        asked.append(release)
        return None if release in blocked else releases.index(release) >= change

    before, skipped, release = narrow(releases, like_newest)
    assert releases.index(before) < change <= releases.index(release)
    assert set(skipped) <= blocked and not {before, release} & blocked
    assert len(set(asked)) == len(asked) and (blocked or len(asked) <= count.bit_length())


def test_releases_are_listed_from_the_index():
    assert Installer(python=None, baseline=None, say=print).releases("1.43.1", "1.45.0") == ["1.44.0", "1.44.1"]
