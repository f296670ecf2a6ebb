# A thin front for CMake. Each goal first installs what it lacks (see tools/install).
#
#   make            build/seawall, optimised
#   make library    the libraries too, and all else that is installed
#   make install    under PREFIX, /usr/local by default; DESTDIR is honoured
#   make package    a .deb and a tarball, in build/packages
#   make demo       compile an example kernel and run it
#   make test       the tests; ONLY=REGEX picks some
#   make sanitize   the same under AddressSanitizer and UndefinedBehaviorSanitizer
#   make trials     the packages, other compilers and a fresh Debian; ONLY="deb fetch" picks some
#   make lint       check layout and run the linters; FILES="..." picks some
#   make format     fix the layout
#   make rules      generate the matchers again after a change to a rule
#   make prove      prove the rules and expansions with Z3; ONLY=REGEX picks some
#   make bench      compare with LLVM
#   make bench-emulator compare with Oclgrind
#   make bench-intel    compare with ocloc and Beignet
#   make bench-spirv    compare with SPIRV-Tools
#   make bench-radv     compare with Mesa's RADV
#   make spirv-tables   regenerate src/spirv/generated from the Khronos grammar
#   make clean

JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 900 $(if $(ONLY),-R '$(ONLY)')

# A folder that is already configured keeps its generator.
configure = cmake -S . -B $(1) $(if $(wildcard $(1)/CMakeCache.txt),,-G Ninja) --log-level=WARNING

.PHONY: all library install package trials demo test sanitize lint format bench bench-emulator bench-intel bench-spirv bench-radv spirv-tables rules prove clean
.NOTPARALLEL:

all:
	@tools/install build
	@test -f build/CMakeCache.txt || $(call configure,build) -DSEAWALL_TESTS=OFF
	@cmake --build build --parallel $(JOBS) --target seawall seawall-opencl

library: all
	@cmake --build build --parallel $(JOBS) --target seawall-products

install: library
	@cmake --install build $(if $(PREFIX),--prefix "$(PREFIX)")

package: library
	@tools/install package
	@cpack --config build/CPackConfig.cmake

trials: library
	@tools/trials $(ONLY)

demo: all
	@examples/demo

test:
	@tools/install build test
	@$(call configure,build) -DSEAWALL_TESTS=ON
	@cmake --build build --parallel $(JOBS)
	@$(CTEST) --test-dir build

# A sanitizer's usual exit status, 1, would pass for the command's refusal of bad input.
sanitize: export ASAN_OPTIONS = exitcode=99
sanitize: export UBSAN_OPTIONS = exitcode=99:print_stacktrace=1
sanitize:
	@tools/install build test
	@$(call configure,build-sanitize) -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g1" \
		-DSEAWALL_SANITIZE=address,undefined
	@cmake --build build-sanitize --parallel $(JOBS)
	@$(CTEST) --test-dir build-sanitize

lint:
	@tools/install build test lint
	@$(call configure,build) -DSEAWALL_TESTS=ON
	@tools/lint $(FILES)

format:
	@tools/install lint
	@tools/lint --format $(FILES)

rules:
	@tools/install test
	@python3 -B -m tools.rules generate

prove:
	@tools/install build test
	@$(call configure,build) -DSEAWALL_TESTS=ON
	@cmake --build build --parallel $(JOBS) --target rules_expansions_tool
	@build/tests/rules_expansions_tool >build/expansions.txt
	@python3 -B -m tools.rules prove --expansions build/expansions.txt $(if $(ONLY),'$(ONLY)')

bench: all
	@tools/install bench
	@python3 -B bench/run.py
	@python3 -B bench/robust.py

bench-emulator: all
	@tools/install bench-emulator
	@python3 -B bench/emulator.py

bench-intel: all
	@tools/install bench-intel
	@python3 -B bench/intel.py

bench-spirv: all
	@tools/install bench-spirv
	@python3 -B bench/spirv.py
	@python3 -B bench/reduce.py

bench-radv: all
	@tools/install bench-radv
	@cmake --build build --target bench-radv
	@python3 -B bench/radv.py

SEAWALL_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/seawall
spirv-tables:
	@tools/install grammar
	@python3 -B tools/spirv_tables.py $(or $(SPIRV_HEADERS),$(SEAWALL_TOOLS)/spirv-headers/include/spirv)

clean:
	rm -rf build build-sanitize
