"""Gives each reader a sample of the fuzzer's seeds. `make valgrind` puts that program in $SEAWALL_WRAPPER."""

import os
import subprocess
import unittest

import seeds
from command import TOOLS, CommandTest

WRAPPER = os.environ.get("SEAWALL_WRAPPER", "").split()


class Readers(CommandTest):
    def test_seeds_give_no_finding(self):
        seeds.write_module(self.folder / "module")
        for reader in seeds.READERS:
            with self.subTest(reader):
                paths = seeds.write_seeds(reader, self.folder / reader, every=13)
                options = [f"--reader={reader}", f"--module={self.folder}/module", "--unpooled"]
                done = subprocess.run(
                    [*WRAPPER, TOOLS / "readers_replay", *options, *paths], capture_output=True
                )
                self.assertEqual(
                    done.returncode, 0, (done.stdout[-60:] + done.stderr[-4000:]).decode(errors="replace")
                )
                self.assertEqual(len(done.stdout.splitlines()), len(paths))
                self.assertGreater(len(paths), 3)


if __name__ == "__main__":
    unittest.main()
