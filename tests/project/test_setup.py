"""scripts/setup in an empty copy of the scripts, with package clients that only keep a record."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

DPKG_QUERY = "echo installed"
APT_GET = """
case "$*" in
  indextargets*) echo file:/mirror/ ;;
  *update*) ! grep -q " ${UNREACHABLE:-none} " "$(echo "$*" | grep -o '[^=]*sources.list')" ;;
  *download*) echo apt >>"$DOWNLOADS"; touch headers.deb ;;
esac"""
APT_CACHE = "echo '  Depends: libamdhip64-9'"
DPKG = """
mkdir -p "$3/usr/include/hip" "$3/usr/lib/any"
touch "$3/usr/lib/any/libamdhip64.so.9" """
CONDA = """
echo conda >>"$DOWNLOADS"
mkdir -p "$5/lib" "$5"/include/{sycl,CL,umf}
touch "$5"/include/{ur_api.h,umf.h,unrelated.h} "$5/lib/libumf.so.1"
touch "$5"/lib/lib{ur_loader,sycl,imf,svml,irng,intlc,stdc++}.so"""
SYSTEM_TOOLS = "bash cat cp dirname grep head id mkdir mv rm rmdir sed touch"


class Setup(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with a space")))
        self.deps = self.folder / ".deps"
        self.tools = self.folder / "tools"
        self.downloads = self.folder / "downloads"
        shutil.copytree(ROOT / "scripts", self.folder / "scripts")
        self.tools.mkdir()
        self.downloads.touch()
        for name in SYSTEM_TOOLS.split():
            (self.tools / name).symlink_to(shutil.which(name))
        clients = {
            "dpkg-query": DPKG_QUERY,
            "apt-get": APT_GET,
            "apt-cache": APT_CACHE,
            "dpkg": DPKG,
        }
        for name, script in clients.items():
            self.add_tool(name, script)

    def add_tool(self, name, script):
        (self.tools / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (self.tools / name).chmod(0o755)

    def run_setup(self, *arguments, **variables):
        environment = {"PATH": os.fspath(self.tools), "DOWNLOADS": os.fspath(self.downloads)}
        command = [self.folder / "scripts/setup", *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=environment | variables, capture_output=True, text=True
        )

    def test_a_second_run_downloads_nothing(self):
        self.add_tool("mamba", CONDA)
        self.assertEqual(self.run_setup().returncode, 0)
        first = self.downloads.read_text()
        self.assertEqual(first.split(), ["apt", "apt", "conda", "conda"])
        self.assertEqual(self.run_setup().returncode, 0)
        self.assertEqual(self.downloads.read_text(), first)

    def test_only_what_is_needed_of_an_environment_is_kept(self):
        self.add_tool("conda", CONDA)
        self.run_setup()
        kept = {path.name for path in (self.deps / "ur").rglob("*")}
        self.assertIn("ur_api.h", kept)
        self.assertFalse({"unrelated.h", "libstdc++.so"} & kept)

    def test_without_conda_a_user_goes_on_and_ci_stops(self):
        result = self.run_setup()
        self.assertEqual(result.returncode, 0)
        self.assertIn("Install micromamba, mamba or conda", result.stderr)
        self.assertFalse((self.deps / "ur").exists())
        self.assertEqual(self.run_setup("ci").returncode, 2)

    def test_without_debian_testing_the_systems_headers_serve(self):
        self.assertEqual(self.run_setup(UNREACHABLE="testing").returncode, 0)
        self.assertFalse((self.deps / "hip-testing").exists())
        self.assertTrue((self.deps / "hip-system/lib/libamdhip64.so.9").exists())

    def test_a_users_own_installs_are_not_downloaded(self):
        self.add_tool("micromamba", CONDA)
        result = self.run_setup(HIP_ROOT="/hip", UR_ROOT="/ur", UMF_ROOT="/umf")
        self.assertEqual((result.returncode, self.downloads.read_text()), (0, ""))

    def test_the_folder_may_be_relative(self):
        self.add_tool("mamba", CONDA)
        self.assertEqual(self.run_setup("downloads", "kept/here").returncode, 0)
        self.assertTrue((self.folder / "kept/here/ur/include/ur_api.h").exists())

    def test_a_users_folder_of_the_same_name_is_not_replaced(self):
        work = self.deps / "ur/work.cpp"
        work.parent.mkdir(parents=True)
        work.touch()
        result = self.run_setup()
        self.assertEqual(result.returncode, 2)
        self.assertIn(f"{work.parent} is in the way", result.stderr)
        self.assertTrue(work.exists())

    def test_an_interrupted_download_starts_afresh(self):
        self.add_tool("mamba", 'mkdir -p "$5/half"; kill -KILL $PPID')
        self.assertNotEqual(self.run_setup().returncode, 0)
        self.assertTrue((self.deps / "ur/env/half").exists())
        self.add_tool("mamba", CONDA)
        self.assertEqual(self.run_setup().returncode, 0)
        self.assertTrue((self.deps / "ur/include/ur_api.h").exists())


if __name__ == "__main__":
    unittest.main()
