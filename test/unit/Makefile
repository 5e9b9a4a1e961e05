# Builds src/json, src/fields and src/model into programs that need no server, for
# test/tools/fuzz-build.

SOURCES = $(wildcard $(addsuffix /*.c,src/json src/fields src/model test/unit test/unit/*))
OBJECTS = $(SOURCES:%.c=$(OUT)/%.o)
MAINS = $(OUT)/test/unit/properties.o $(OUT)/test/unit/fuzz.o

LIBRARIES = json-c libpcre2-8 liburiparser
CPPFLAGS := -D_GNU_SOURCE -DUSE_ASSERT_CHECKING -Isrc -isystem $(shell $(PG_CONFIG) --includedir-server) \
	-I$(OUT) $(shell pkg-config --cflags $(LIBRARIES))
LDLIBS := -L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir) \
	-l:libpgcommon.a -l:libpgport.a -lm $(shell pkg-config --libs $(LIBRARIES))

$(OUT)/properties $(OUT)/fuzz: $(OUT)/%: $(OUT)/test/unit/%.o $(filter-out $(MAINS),$(OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# Only the code under test guides the fuzzer.
$(OUT)/src/%.o: CFLAGS += $(COVERAGE)

$(OUT)/%.o: %.c $(OUT)/xlocale.h
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -fno-strict-aliasing -MMD -c -o $@ $<

# As in test/tools/build.
$(OUT)/xlocale.h:
	echo '#include <locale.h>' >$@

-include $(OBJECTS:.o=.d)
