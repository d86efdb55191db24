import shutil

from support.cli import run
from support.remotes import GitHub
from support.world import skill_text, write, write_skill


def found(folder, *arguments):
    return [match["name"] for match in run(folder, "search", *arguments, "--format", "json").json["matches"]]


def test_covers_every_path_and_the_home_and_follows_edits(world):
    write_skill(world.project / "apps/api/.agents/skills/brokers", "Tunes Kafka.")
    write_skill(world.home / ".agents/skills/kafka-lag", "Explains lag.")
    write_skill(world.project / ".claude/skills/other")
    assert found(world.project, "kafka") == ["kafka-lag", "brokers"]
    assert found(world.project, "kafka", "tuning", "--limit", "1") == ["brokers"]
    shutil.rmtree(world.project / "apps")
    write_skill(world.project / ".claude/skills/other", body="Restart Kafka.")
    assert found(world.project, "kafka") == ["kafka-lag", "other"]


def test_text(world):
    write_skill(world.project / ".agents/skills/brokers", '"Tunes \\e[31mKafka brokers."')
    out = run(world.project, "search", "brokers").out
    assert "  brokers  .agents/skills/brokers/SKILL.md\n       Tunes \\x1b[31mKafka brokers.\n" in out
    assert run(world.project, "search", "zebra").out.startswith("No skill, rule or memory matches.")
    assert run(world.project, "search", " ").status == 2


def test_catalogs(world):
    github = GitHub(world.top / "github")
    assert "No catalog gave a skill" in run(world.project, "search", "--catalogs", "forms").err
    skills = {"pdf": "Fills in forms.", "slides": "Makes decks."}
    github.repo("anthropics/skills", {f"skills/{n}/SKILL.md": skill_text(n, d) for n, d in skills.items()})
    result = run(world.project, "search", "--catalogs", "forms", "--format", "json").json
    [match] = result["matches"]
    assert list(result["unsearched"]) == ["github:openai/plugins"]
    assert run(world.project, "add", match["source"], "--yes").status == 0
    assert found(world.project, "forms decks") == ["pdf"]


def standing(world, name, agent, prompt):
    [skill] = run(world.project, "why", name, "--prompt", prompt, "--agent", agent, "--format", "json").json[
        "skills"
    ]
    return skill["agents"][agent]["prompt"]


def test_why_ranks_on_what_each_agent_shows(world):
    write_skill(world.project / ".agents/skills/brokers", "Tunes Kafka partitions.", body="Zookeeper")
    write_skill(world.project / ".agents/skills/kafka-lag", "Explains lag.")
    write(world.home / ".codex/config.toml", "features.omit_skill_descriptions = true\n")
    prompt = "tuning Kafka partitions"

    whole = standing(world, "brokers", "opencode", prompt)
    assert (whole["rank"], whole["lost_words"]) == (1, [])
    assert [(other["name"], other["rank"]) for other in whole["competitors"]] == [("kafka-lag", 2)]
    assert standing(world, "brokers", "opencode", "Zookeeper")["rank"] is None

    out = run(world.project, "why", "brokers", "--prompt", prompt).out
    assert "no word of the prompt is in the text shown\n" in out
    assert (
        "competes with `kafka-lag` (rank 1)\n               lost to cutting: tuning, Kafka, partitions\n"
        in out
    )
    assert "no rank, since it is not listed" in out
