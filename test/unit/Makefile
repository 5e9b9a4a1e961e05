# Builds the pure parts of src into programs that need no server, for test/tools/fuzz-build.

objects = $(patsubst %.c,$(OUT)/%.o,$(wildcard $(1)))

MAINS = $(call objects,test/unit/properties.c test/unit/fuzz.c)
SUBJECTS = $(filter-out $(MAINS),$(call objects,src/json/*.c src/fields/*.c src/model/*.c \
	test/unit/*.c test/unit/shim/*.c test/unit/subjects/*.c))

LIBRARIES = json-c libpcre2-8 liburiparser
CPPFLAGS := -D_GNU_SOURCE -DUSE_ASSERT_CHECKING -Isrc -isystem $(shell $(PG_CONFIG) --includedir-server) \
	-I$(OUT) $(shell pkg-config --cflags $(LIBRARIES))
LDLIBS := -L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir) \
	-l:libpgcommon.a -l:libpgport.a -lm $(shell pkg-config --libs $(LIBRARIES))

$(OUT)/properties $(OUT)/fuzz: $(OUT)/%: $(OUT)/test/unit/%.o $(SUBJECTS)

$(OUT)/properties $(OUT)/fuzz:
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# Only the code under test guides the fuzzer.
$(OUT)/src/%.o: CFLAGS += $(COVERAGE)

$(OUT)/%.o: %.c $(OUT)/xlocale.h
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -fno-strict-aliasing -MMD -c -o $@ $<

# As in test/tools/build.
$(OUT)/xlocale.h:
	echo '#include <locale.h>' >$@

-include $(patsubst %.o,%.d,$(sort $(MAINS) $(SUBJECTS)))
