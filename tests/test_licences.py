"""No lab should find that it may not use something that twosec installs."""

import pytest
from programs import ENVIRONMENT, run

CHECK = ".ci/check_licences.py"


def test_every_required_package_allows_commercial_use():
    assert "dependencies allow commercial use" in run(CHECK, "twosec")


@pytest.mark.parametrize(
    "statement",
    [
        pytest.param("", id="none, as in kaldiio 2.18"),
        "License: SOFTWARE LICENSE AGREEMENT FOR EVALUATION",
        "License-Expression: MIT AND CC-BY-NC-4.0",
        "License: MIT License, for non-commercial use",
        "License: MIT\nClassifier: License :: Other/Proprietary License",
    ],
)
def test_a_forbidding_or_unknown_licence_fails_however_deep_it_lies(tmp_path, statement):
    packages = {
        "product": "Requires-Dist: middle[arks]\nRequires-Dist: absent; extra == 'unused'",
        "middle": "License-Expression: MIT\nRequires-Dist: reader; extra == 'arks'",
        "reader": statement,
    }
    for name, fields in packages.items():
        (folder := tmp_path / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 1\n{fields}\n")
    printed = run(CHECK, "product", fails=True, env=ENVIRONMENT | {"PYTHONPATH": str(tmp_path)})
    assert "reader, which middle requires" in printed and "1 of 2" in printed
