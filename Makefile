# A thin front for CMake. Each goal first installs what it lacks (see tools/install).
#
#   make            build/seawall, optimised
#   make library    the libraries too, and all else that is installed
#   make install    under PREFIX, /usr/local by default; DESTDIR is honoured
#   make package    a .deb and a tarball, in build/packages
#   make demo       compile an example kernel and run it
#   make test       the tests; ONLY=REGEX picks some, and SKIP=REGEX leaves some out
#   make sanitize   the same under AddressSanitizer and UndefinedBehaviorSanitizer
#   make trials     the packages, other compilers and a fresh Debian; ONLY="deb fetch" picks some
#   make threads    the library from many threads, under ThreadSanitizer
#   make valgrind   look for reads of unset memory
#   make coverage   the share of lines that the tests run
#   make fuzz       fuzz each reader for MINUTES=30; ONLY=REGEX picks some
#   make lint       check layout and run the linters; FILES="..." picks some
#   make format     fix the layout
#   make rules      generate the matchers again after a change to a rule
#   make prove      prove the rules and expansions with Z3; ONLY=REGEX picks some
#   make bench      compare with LLVM
#   make bench-emulator compare with Oclgrind
#   make bench-intel    compare with ocloc and Beignet
#   make bench-spirv    compare with SPIRV-Tools
#   make bench-radv     compare with Mesa's RADV
#   make bench-growth   check that compile time is near linear, however the input grows
#   make spirv-tables   regenerate src/spirv/generated from the Khronos grammar
#   make clean

JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 900 $(if $(ONLY),-R '$(ONLY)') \
	$(if $(SKIP),-E '$(SKIP)')

# A folder that is already configured keeps its generator.
configure = cmake -S . -B $(1) $(if $(wildcard $(1)/CMakeCache.txt),,-G Ninja) --log-level=WARNING

.PHONY: all library install package trials demo test sanitize threads valgrind coverage fuzz lint format bench bench-emulator bench-intel bench-spirv bench-radv bench-growth spirv-tables rules prove clean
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

# A sanitizer's usual exit status, 1, would pass for the command's refusal of bad input. A fixed address spares
# each of the tests' many processes half a million relocations.
sanitize: export ASAN_OPTIONS = exitcode=99
sanitize: export UBSAN_OPTIONS = exitcode=99:print_stacktrace=1
sanitize:
	@tools/install build test
	@$(call configure,build-sanitize) -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g1" \
		-DSEAWALL_SANITIZE=address,undefined -DSEAWALL_WERROR=ON -DCMAKE_EXE_LINKER_FLAGS=-no-pie
	@cmake --build build-sanitize --parallel $(JOBS)
	@$(CTEST) --test-dir build-sanitize

# gcc warns that ThreadSanitizer does not follow the emulators' fences.
threads: export TSAN_OPTIONS = halt_on_error=1
threads:
	@tools/install build test
	@$(call configure,build-threads) -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-g1 -DSEAWALL_SANITIZE=thread \
		-DSEAWALL_WERROR=OFF
	@cmake --build build-threads --parallel $(JOBS) --target library_threads_test
	@build-threads/tests/library_threads_test

valgrind: export SEAWALL_WRAPPER = valgrind -q --error-exitcode=99
valgrind:
	@tools/install build test valgrind
	@$(call configure,build) -DSEAWALL_TESTS=ON
	@cmake --build build --parallel $(JOBS) --target seawall readers_replay library_memory_test
	@$(SEAWALL_WRAPPER) build/tests/library_memory_test 1 each_allocation_may_fail
	@$(CTEST) --test-dir build -R readers_test

# The command leaves by _Exit, which would write no counts.
coverage: export LLVM_PROFILE_FILE = $(CURDIR)/build-coverage/counts/%4m
coverage:
	@tools/install build test clang
	@$(call configure,build-coverage) -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
		-DCMAKE_C_FLAGS_DEBUG="-O1 -fprofile-instr-generate -fcoverage-mapping -D_Exit=exit"
	@cmake --build build-coverage --parallel $(JOBS)
	@rm -rf build-coverage/counts
	@$(CTEST) --test-dir build-coverage
	@python3 -B tools/coverage.py build-coverage

MINUTES ?= 30
fuzz: all
	@tools/install test clang
	@$(call configure,build-fuzz) -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g1" \
		-DSEAWALL_SANITIZE=fuzzer-no-link,address,undefined
	@cmake --build build-fuzz --parallel $(JOBS) --target readers_fuzzer
	@SEAWALL=build/seawall python3 -B tests/readers/fuzz.py build-fuzz/tests/readers_fuzzer build-fuzz/runs \
		--minutes $(MINUTES) --jobs $(JOBS) --only '$(ONLY)'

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

bench-growth: all
	@python3 -B bench/growth.py

SEAWALL_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/seawall
spirv-tables:
	@tools/install grammar
	@python3 -B tools/spirv_tables.py $(or $(SPIRV_HEADERS),$(SEAWALL_TOOLS)/spirv-headers/include/spirv)

clean:
	rm -rf build build-sanitize build-threads build-coverage build-fuzz
