# Prints where META.json departs from the PGXN specification or from the control file.

def must(condition; problem): if condition then empty else "META.json: " + problem end;

(("name", "version", "abstract", "maintainer", "license", "provides", "meta-spec") as $key
	| must(has($key); "\($key) is missing")),
must(."meta-spec".version == "1.0.0"; "meta-spec is not version 1.0.0"),
must(.name == "flowrules"; "name is not flowrules"),
must($version | test("^[0-9]+\\.[0-9]+\\.[0-9]+$"); "\($version) is not a semantic version"),
must(.version == $version; "version is not the control file's \($version)"),
must(all(.provides[]; .version == $version); "a provided version is not \($version)"),
must((.abstract // "" | ascii_downcase) == ($abstract | ascii_downcase);
	"abstract is not the control file's comment")
