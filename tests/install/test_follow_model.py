"""Random histories of a followed source and its consumer, against a model of what should be there."""

import random
from dataclasses import dataclass

import pytest

from support.remotes import skill_text
from support.world import write


@dataclass
class Copy:
    name: str
    theirs: int
    mine: int = 0
    patched: int = 0


class Model:
    """A skill keeps its topic through renames. Each side counts up in a line of its own."""

    def __init__(self, here, hub, rng):
        self.here, self.hub, self.rng = here, hub, rng
        self.upstream, self.installed, self.own, self.excluded = {}, {}, {}, set()
        self.count = 0
        self.publish()
        self.publish()
        here("add", "acme/hub", "--follow", "--agent", "claude-code")
        self.update()

    def text(self, topic, copy):
        filler = "".join(f"Line {number} is about {topic}.\n" for number in range(4))
        return skill_text(
            copy.name, f"Use for {topic}.", f"{filler}mine {copy.mine}\n{filler}theirs {copy.theirs}\n"
        )

    def new_name(self):
        self.count += 1
        return f"s{self.count}"

    def push(self, topic, copy):
        old = self.upstream.pop(topic, None)
        files = {f"skills/{old.name}/SKILL.md": None} if old else {}
        if copy:
            self.upstream[topic] = copy
            files[f"skills/{copy.name}/SKILL.md"] = self.text(topic, copy)
        self.hub.commit(files)

    def pick(self, skills):
        return self.rng.choice(sorted(skills.items())) if skills else (None, None)

    def publish(self):
        name = self.new_name()
        self.push(f"topic {name}", Copy(name, 0))

    def change(self):
        topic, copy = self.pick(self.upstream)
        self.push(topic, Copy(copy.name, copy.theirs + 1))

    def rename(self):
        topic, copy = self.pick(self.upstream)
        self.push(topic, Copy(self.new_name(), copy.theirs))

    def retire(self):
        if len(self.upstream) > 1:
            self.push(self.pick(self.upstream)[0], None)

    def edit(self):
        topic, copy = self.pick(self.installed)
        if copy:
            copy.mine += 1
            write(self.here.skill(copy.name) / "SKILL.md", self.text(topic, copy))

    def patch(self):
        if copy := self.pick({t: one for t, one in self.installed.items() if one.mine})[1]:
            self.here("patch", copy.name)
            copy.patched = copy.mine

    def remove(self):
        topic, copy = self.pick(self.installed)
        if copy:
            self.here("remove", copy.name, "--force")
            self.excluded.add(self.installed.pop(topic).name)

    def update(self):
        self.here("update")
        for topic in self.installed.keys() - self.upstream.keys():
            if (copy := self.installed.pop(topic)).mine:
                self.own[topic] = copy
        for topic, new in self.upstream.items():
            if new.name not in self.excluded:
                copy = self.installed.setdefault(topic, Copy(new.name, new.theirs))
                copy.name, copy.theirs = new.name, new.theirs

    def check(self):
        expected = {copy.name: "hand-written" for copy in self.own.values()}
        for copy in self.installed.values():
            recorded = "patched" if copy.patched else "installed"
            expected[copy.name] = recorded if copy.mine == copy.patched else "edited"
        found = self.here("status", "--format", "json").json["skills"]
        assert {skill["name"]: skill["state"] for skill in found} == expected
        for topic, copy in (self.installed | self.own).items():
            assert (self.here.slot(copy.name) / "SKILL.md").read_text() == self.text(topic, copy)


@pytest.mark.parametrize("seed", range(2))
def test_any_history_of_a_followed_source_follows_the_model(here, github, seed):
    rng = random.Random(seed)
    model = Model(here, github.repo("acme/hub"), rng)
    actions = [model.publish, model.change, model.rename, model.retire]
    actions += [model.edit, model.patch, model.remove, model.update]
    for action in rng.choices(actions, weights=[2, 2, 3, 2, 4, 3, 1, 5], k=40):
        action()
        model.check()
