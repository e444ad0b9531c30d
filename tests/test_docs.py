import re

from programs import ROOT, noise_data_dir, run

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("egs/*/*.md")]


def test_the_settings_reference_is_current():
    assert (ROOT / "docs/settings.md").read_text() == run("docs/make_settings.py"), (
        "run docs/make_settings.py"
    )


def test_links_and_named_tools_exist():
    missing = []
    for page in PAGES:
        text = page.read_text()
        missing += [
            (page.name, link)
            for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)
            if not (page.parent / link).exists()
        ]
        tools = re.findall(r"(?<![\w/])(?:steps|utils|bench)/\w+\.py", text)
        missing += [(page.name, tool) for tool in tools if not (ROOT / tool).exists()]
    assert not missing


def test_the_example_tool_works(tmp_path):
    (tool := tmp_path / "count.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)[1]
    )
    tool.chmod(0o755)
    run(tool, noise_data_dir(tmp_path / "data", 3), tmp_path / "counts")
    assert (tmp_path / "counts").read_text() == "s0 2\ns1 1\n"
