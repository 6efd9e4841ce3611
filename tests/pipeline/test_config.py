from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit.cli.app import app
from nlpkit.pipeline.config import Config
from nlpkit.pipeline.steps import check_steps

FIRST = "steps:\n  - run: tokenize\n    input: in.txt\n    output: a.txt\n"
SECOND = FIRST + "  - run: vectorize\n    input: a.txt\n    output: b.npz\n"


def steps_of(project, text, **overrides):
    project.define(text)
    return check_steps(Config("p.yaml", overrides).drafts, app)


def test_yaml_does_not_change_values(project):
    train, vectorize = steps_of(
        project,
        """
        steps:
          - {run: train-embeddings, input: in.txt, output: v.txt, sample: 1e-4, lang: no, seed: 010}
          - {run: vectorize, input: in.txt, output: x.npz, ngrams: 1:2}
        """,
    )
    assert [train.settings[key] for key in ("sample", "lang", "seed")] == [0.0001, "no", 10]
    assert vectorize.settings["ngrams"] == "1-2"


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("    min-dff: 2", "line 8: vectorize has no option 'min-dff'. Did you mean 'min-df'"),
        ("    norm: l1\n    norm: l2", "line 9: 'norm' is given twice"),
        ("    min-df: 1\n    min_df: 2", "line 9: 'min_df' sets the same option as 'min-df'"),
        ("    lowercase: true\n    keep-case: true", "line 9: 'keep-case' sets the same option"),
        ("    method: tfdf", "line 8: Invalid value for '--method'"),
        ("    threads: 0", "line 8: --threads: must be at least 1"),
        ("    stem: true\n    lemmatize: true", "line 8: Choose one of --stem and --lemmatize"),
        ("    stem: perhaps", "line 8: 'stem' is true or false"),
        ("    norm: [l1, l2]", "line 8: 'norm' takes one value. To try several in turn, use 'sweep'"),
        ("    norm: {a: b}", "line 8: 'norm' must be a value or a list"),
        ("    norm: ${nrom}\nvars: {norm: l1}", "line 8: unknown variable 'nrom'. Did you mean 'norm'?"),
        ("    like: [${x}]", 'put a variable in quotes: "${name}"'),
        ("    like: ${x}/y\nvars: {x: }", "line 8: ${x} has no value. Give one with --set x=VALUE"),
        ("    like: nowhere.npz", "line 8: nowhere.npz does not exist, and no step writes it"),
        ("    like: b.npz", "line 8: b.npz is both an input and an output"),
        ("    vocab-output: ./a.txt", "line 8: a.txt clashes with an output of 'tokenize'"),
        ("    vocab-output: a.txt/b", "line 8: a.txt/b clashes with an output of 'tokenize'"),
        ("    name: tokenize", "line 8: an earlier step is named 'tokenize' too"),
        ("    help: true", "line 8: vectorize has no option 'help'"),
        ("    sweep: {n: []}", "line 8: the sweep over 'n' has no values"),
        ("    sweep: {norm: [l1, l2]}", "Pass each sweep variable to an option"),
        ("    sweep: {n: [l1, l2]}\n    norm: ${n}", "Put each sweep variable in its name"),
        (
            "  - run: tokenise",
            "line 8: 'tokenise' is not a command that a step can run. Did you mean 'tokenize'",
        ),
        ("  - run: touch marker", "line 8: 'touch marker' is not a command"),
        ("  - {run: run, config: p.yaml}", "line 8: 'run' is not a command that a step can run"),
        ("  - run: !!python/name:os.getcwd x", "line 8: YAML tags"),
        ("  - run: tokenize", "line 8: step 'tokenize-2' needs a value for 'input'"),
        ("  - {run: vectorize, input: a.txt}", "line 8: step 'vectorize-2' needs a value for 'output'"),
        ("  - input: a.txt", "line 8: this step has no 'run' key"),
        ("  - tokenize", "line 8: a step must be made of 'key: value' lines"),
        ('    like: "a\\0b"', "line 8: each item of 'like' holds a character that is not text"),
        ("varz: {}", "line 8: unknown key 'varz'. Did you mean 'vars'?"),
        ("threads: many", "line 8: threads: 'many' is not a whole number"),
        ("\tnorm: l1", "line 8: not valid YAML"),
    ],
)
def test_a_late_mistake_is_found_before_any_step_runs(project, ending, message):
    project.define(SECOND + ending)
    assert message in project.error()
    assert project.files() == ["in.txt", "p.yaml"]


@pytest.mark.parametrize("command", ["vectorize", "train-embeddings"])
@pytest.mark.parametrize("dry_run", [False, True])
def test_an_unknown_output_format_is_found_before_any_step_runs(project, command, dry_run):
    project.define(SECOND.replace("vectorize", command).replace("b.npz", "b.pnz"))
    assert project.error(dry_run=dry_run).startswith("p.yaml, line 7: ")
    assert "a.txt" not in project.files()


def test_steps_that_wait_for_each_other_are_refused(project):
    project.define(SECOND.replace("in.txt", "b.npz"))
    assert "wait for each other's files: tokenize -> vectorize -> tokenize" in project.error()


def test_unknown_overrides_and_steps_get_suggestions(project):
    project.define("vars: {corpus: in.txt}\n" + FIRST)
    assert "Did you mean 'corpus'?" in project.error(set={"corpsu": "x"})
    assert "--set tokenize.stemm: tokenize has no option" in project.error(set={"tokenize.stemm": "x"})
    assert "Did you mean 'tokenize'?" in project.error("tokenise")


def test_paths_are_relative_to_where_they_were_written(project):
    project.write("sub/in.txt", "beside the file\n")
    project.write(
        "sub/p.yaml",
        "vars: {corpus: in.txt, tag: a}\n"
        "steps:\n- run: tokenize\n  input: ${corpus}\n  output: out/${tag}.txt",
    )
    nlpkit.run("sub/p.yaml")
    nlpkit.run("sub/p.yaml", set={"corpus": "in.txt", "tag": "b"})
    assert project.read("sub/out/a.txt") == "beside the file\n"
    assert project.read("sub/out/b.txt").startswith("The Cat sat")


def test_values_are_never_taken_for_options(project):
    project.write("--stem", "running $x\n")
    project.define("steps:\n- run: tokenize\n  input: --stem\n  output: -$${x}\n  tokenized: true")
    project.run()
    assert project.read("-${x}") == "running $x\n"


def test_switches_merges_and_lists(project):
    first, second = steps_of(
        project,
        """
        vars:
          files: [in.txt, other.txt]
          cluster:
        steps:
          - &base
            run: vectorize
            input: ${files}
            output: a.npz
            lowercase: no
            scheduler: ${cluster}
          - <<: *base
            output: b.npz
            keep_punct: true
        """,
    )
    assert [path.text for path in second.inputs + second.outputs] == ["in.txt", "other.txt", "b.npz"]
    assert (first.settings["lowercase"], first.settings["drop-punct"]) == (False, True)
    assert (second.settings["lowercase"], second.settings["drop-punct"]) == (False, False)
    assert first.settings["scheduler"] is None


def test_resources_reach_only_the_steps_that_take_them_and_leave_them_open(project):
    (step,) = steps_of(project, FIRST + "    threads: 3\n")
    line = step.command_line({"threads": 8, "scheduler": "tcp://127.0.0.1:1", "memory": None})
    assert line[0] == "--scheduler=tcp://127.0.0.1:1"
    assert "--threads=8" not in line


def test_a_model_name_is_no_path(project):
    named, made = (
        steps_of(project, FIRST + f"    model: {model}\n")[0] for model in ("owner/model", "build/bpe.json")
    )
    assert (named.settings["model"], len(named.inputs)) == ("owner/model", 1)
    assert made.inputs[-1].text == "build/bpe.json"


def chain(first, link, length):
    return first + "".join(link.format(n=n, m=n - 1) for n in range(1, length))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (chain("vars:\n a0: &a0 [x, x]\n", " a{n}: &a{n} [*a{m}, *a{m}]\n", 60), "must be a single value"),
        (chain("vars:\n a0: xx\n", " a{n}: ${{a{m}}}${{a{m}}}\n", 60), "longer than 4,096"),
        (chain("vars:\n a0: x\n", ' a{n}: ["${{a{m}}}", "${{a{m}}}"]\n', 60), "more than 100,000 values"),
        (chain("steps:\n- &a0 {run: x}\n", "- &a{n} {{<<: [*a{m}, *a{m}]}}\n", 60), "is not a command"),
        (chain("steps:\n- run: x\n  sweep:\n", "    a{n}: [1, 2]\n", 60), "more than 1,000 steps"),
        ("steps: &a [*a]", "must be made of"),
        ("steps:\n- &a {<<: *a}", "merges itself"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 300_000, "larger than"),
        ('steps: "\\UFFFFFFFF"', "invalid escape"),
        ("threads: " + "9" * 5000 + "\nsteps: []", "longer than"),
        (b"steps:\n- caf\xe9", "line 2: this is not UTF-8"),
        ("", "is empty"),
        ("steps:", "needs 'steps'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bombs_and_junk_are_refused(project, content, message):
    project.write("p.yaml", content)
    assert message in project.error()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(project, encoding):
    project.write("p.yaml", FIRST.replace("\n", "\r\n").encode(encoding))
    assert project.ran() == ["tokenize"]


def test_a_path_that_the_system_refuses_gets_its_line(project):
    project.define(f"steps: [{{run: clean, input: in.txt, output: {'x' * 300}}}]")
    assert project.error().startswith("p.yaml, line 1: ")


FRAGMENTS = [
    *"[]{}:,-&*!|>'\"#%?~\n\t \0é",
    "${",
    "${x}",
    "<<: ",
    "sweep: ",
    "vars: ",
    "name: ",
    "x" * 300,
    "---\n",
]


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(0, len(SECOND)), st.integers(0, 8), st.sampled_from(FRAGMENTS)), max_size=3
    )
)
def test_any_edit_gives_a_plan_or_a_clear_error(project, edits):
    text = SECOND
    for at, length, fragment in edits:
        text = text[:at] + fragment + text[at + length :]
    project.write("p.yaml", text)
    with suppress(nlpkit.NlpkitError):
        assert all(outcome.startswith("run: ") for outcome in project.run(dry_run=True).values())
    assert project.files() == ["in.txt", "p.yaml"]
