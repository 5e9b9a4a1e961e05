# Builds src/json and src/model into programs that need no server, for test/tools/fuzz-build.

SOURCES = $(wildcard $(addsuffix /*.c,src/json src/model src/model/schema test/unit test/unit/*))
OBJECTS = $(SOURCES:%.c=$(OUT)/%.o)
MAINS = $(OUT)/test/unit/properties.o $(OUT)/test/unit/fuzz.o

CPPFLAGS := -D_GNU_SOURCE -Isrc -isystem $(shell $(PG_CONFIG) --includedir-server) \
	-I$(OUT) $(shell pkg-config --cflags json-c)
LDLIBS := -L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir) \
	-l:libpgcommon.a -l:libpgport.a -lm $(shell pkg-config --libs json-c)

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
