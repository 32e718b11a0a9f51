/*
 * configgen SEED COUNT: write random configurations into the folders 1 to COUNT. Each has a file `root`,
 * which defines SHOW to print every variable, and a file `run` with a variable and options, one on a line.
 *
 * Text comes from a grammar, in which <rule> stands for one of the rule's choices. Among the variables V0
 * to V7, <this> is the one being defined and <lower> one before it, so that no definition is circular.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "queue/buf.h"

enum { VARIABLES = 8, MAX_CHOICES = 32, MAX_DEPTH = 8 };

typedef struct {
    const char *name;
    const char *choices[MAX_CHOICES]; /* the first one must not lead back to the rule */
} rule;

static const rule grammar[] = {
    { "lines", { "<simple>", "<line><line>", "<line><line><line><line>", "<line><lines><line>" } },
    { "line",
      { "<simple>", "<simple>", "<simple>", "<simple>", "<typed>", "<typed>", "<if>", "<if>", "<other>",
        "<use>" } },
    { "simple", { "<next><_><assignment>\n" } },
    { "assignment",
      { "<name> = <word>", "<name><_>=<_><text><_>", "<name> = <text>", "<name> = <text>",
        "<name> =", "<name> = <self> <text>", "<name> = <text>,<self>", "<name> <append> <text>",
        "<name> : <text>", "<name> = <text><_>\\\n<_><text>", "<name> = <text> \\\n# <word> \\\n<text>",
        "<name> = <word> \\\n", "<name> @=end\n<block><block><block><_>@end", "<name> @= x y\n<block>@x y",
        "$(LETTER)<digit> = <text>", "<name> = <soup><soup><soup><soup><soup><soup><soup>." } },
    { "name",
      { "<this>", "<this>", "<this>", "<this>", "v<digit>", "TOOL.<this>", "submit.<this>", "MINE.<this>" } },
    { "self", { "$(<this>)", "$(v<digit>)", "$(<this>:<default>)" } },
    { "append", { "+=", "+,=", "+;=", "+&&=", "+||=", "+*=" } },
    { "block", { "<_><text>\n", "\n", "# <word>\n", "<word> \\\n<word>\n", "@other\n", "X = <self>\n" } },
    { "_", { "", " ", "  ", "\t" } },
    { "word",
      { "a", "Bc", "x-y", "1", "2.5", "p/q.r", "a=b", "k:v", "h#", "caf\xc3\xa9", "(z)", "two words" } },
    { "text", { "<word>", "<piece>", "<piece>", "<piece> <piece>", "<word><piece>.<piece>" } },
    { "piece",
      { "<word>", "$(<lower>)", "$(<lower>)", "$(<lower>:<default>)", "$(NONE:<default>)", "$(<fact>)",
        "$(TOOL.<lower>)", "$(<lower>$(NONE))", "$($(NONE:<lower>))", "$(DOLLAR)", "$(dollar)(<lower>)",
        "$$(<lower>)", "$$([ 1 + $(N0) ])", "$NOSUCH(a)", "<function>", "<function>", "<path_function>",
        "<path_function>" } },
    { "default", { "d", "", "a b,c", "$(<lower>)", "$(NONE:e)", "x:y", "f(1-2)", "not-valid" } },
    { "fact",
      { "HOSTNAME", "FULL_HOSTNAME", "USERNAME", "SUBSYSTEM", "LOCALNAME", "ARCH", "CONFIG_ROOT",
        "IP_ADDRESS", "UID_DOMAIN", "SPOOL", "IsTool", "DETECTED_CPUS" } },
    { "soup",
      { "$", "$(", "$(", "$(", ")", ")", ")", "(", ":", " ", "-", "<lower>", "<lower>", "DOLLAR", "$ENV(",
        "NONE" } },
    { "function",
      { "$ENV(FROM_ENV)",
        "$ENV(NONE)",
        "$ENV(NONE:<default>)",
        "$INT(<number>)",
        "$INT(<number>,<int_format>)",
        "$REAL(<number>)",
        "$REAL(<number>,<real_format>)",
        "$STRING(<string>)",
        "$STRING(<string>,<string_format>)",
        "$EVAL(<number>)",
        "$EVAL(<string>)",
        "$EVAL(B0)",
        "$EVAL({1,2.0})",
        "$EVAL(1 +)",
        "$CHOICE(<index>, a, b b ,c,d)",
        "$CHOICE(<index>,LIST)",
        "$SUBSTR(LIST,<position>)",
        "$SUBSTR(P0,<position>,<position>)",
        "$SUBSTR(NONE,1)",
        "$RANDOM_CHOICE(same, same)",
        "$RANDOM_CHOICE(LETTER)",
        "$RANDOM_INTEGER(7, 7)",
        "$RANDOM_INTEGER(-3,1,5)" } },
    { "path_function",
      { "$F<letters>(<path_name>)", "$F<letters>(<path_name>)", "$F<letters>(<path_name>)",
        "$BASENAME(<path_name>)", "$BASENAME(<path_name>,<_><suffix>)", "$F<quote>(<path_name>)",
        "$F<quote><letter>(a/b/c.d)", "$DIRNAME(<path_name>)" } },
    { "letters",
      { "<letter>", "<letter><letter>", "<letter><letter><letter>", "<letter>w", "u<letter>", "" } },
    { "letter", { "n", "x", "p", "d", "b", "f", "N" } },
    { "quote", { "q", "qa", "qb" } },
    { "path_name", { "P0", "P0", "P0", "one/two/three/literal.txt" } },
    { "suffix", { ".gz", ".tar.gz", ".TXT", "e" } },
    { "path",
      { "/<folders><file>", "./<folders><file>", "\"a b/<folders><file>\"", "<file>", "/<folders>" } },
    { "folders", { "usr/share/doc/", "a.d/b/c/", "x/y/z.z/w/" } },
    { "file", { "file", "file.txt", "pack.tar.gz", "dot." } },
    { "number", { "N0", "N1", "B0", "12", "-7", "3 * 4 + 1", "2.75", "1e3" } },
    { "arithmetic",
      { "<position>", "7 / 2.0", "10 % 4", "ifThenElse(true, 5, 6)", "max({1, 9})", "$(MINUTE) * 2" } },
    { "index", { "0", "3", "1 + 1", "B0" } },
    { "position", { "0", "1", "3", "-1", "-4", "99", "-99" } },
    { "string", { "S0", "S0", "\"quoted\"", "plain" } },
    { "int_format", { "%d", "%05d", "%-4d|", "%x", "n=%+i%%", "%lld", "%o" } },
    { "real_format", { "%f", "%.2f", "%g", "%.0f", "%10.3e" } },
    { "string_format", { "%s", "[%8s]", "%.2s" } },
    { "typed",
      { "N0 = <arithmetic>\n", "N1 = $(N0) * (<arithmetic>)\n", "P0 = <path>\n", "P0 = <path>\n",
        "P0 = a/b/c/$Fnx(P0)\n", "B0 = $(N0) > 2\n", "B0 = <boolean>\n", "S0 = strcat(\"a\", $(N0))\n",
        "S0 = 1 + 2\n", "LIST = w, $(N0),, z ,y\n" } },
    { "boolean", { "true", "False", "TRUE", "0", "1" } },
    { "if",
      { "if <condition>\n<simple>endif\n", "<_>IF <condition>\n<lines><_>Else\n<lines>endif\n",
        "if <condition>\n<lines><elif><elif>else\n<lines>endif # done\n",
        "if false\nnot a statement\nif 1 + 1\nerror : no\nendif\nendif\n",
        ":if <condition>\n:V0 = old\n:endif\n" } },
    { "elif", { "elif <condition>\n<lines>" } },
    { "condition", { "<test>", "<test>", "!<test>", "! <test>" } },
    { "test",
      { "<boolean>", "yes", "No", "t", "0.0", "-2", "$(NONE)", "$(NONE:true)", "$INT(B0)", "$EVAL(B0)",
        "$(IsTool)", "<next>defined <this>", "<next>defined <this>", "defined <fact>", "defined $(NONE)",
        "defined $(MINUTE)", "defined use <known>", "version <comparison> <version>",
        "version<comparison> <version>" } },
    { "known", { "ROLE", "role:submit", "FEATURE:GPUs", "FEATURE:none", "NONE" } },
    { "comparison", { ">", ">=", "==", "!=", "\1", "\1=" } },
    { "version", { "8.1.6", "23.10", "99.0.0", "$(CONDOR_VERSION)", "25.0", "25.99" } },
    { "other",
      { "\n", "<_># <word>\n", "# <word> \\\n", "[section]\n", "warning : <word>\n",
        "include ifexist : none\n", "include ifexist command : ./none\n",
        "#opt:oldcomment\n# a \\\nV0 = hidden\n#opt:newcomment\n", "DEFAULT_DOMAIN_NAME = pool.test\n",
        "NETWORK_HOSTNAME = ap.pool.test\n", "UID_DOMAIN = $(NONE)\n", "HOSTNAME = mine\n", "ARCH = mine\n",
        "V0 = $(V0)+\nAUTO_USE_SECURITY_Strong = <boolean>\n" } },
    { "use",
      { "use SECURITY : recommended(a, b)\n", "USE role:Personal, Submit\n", "use feature : GPUs\n" } },
    { "include",
      { "", "include : part\n", "Include ifexist : $(CONFIG_ROOT)/part\n", "include command : cat part\n",
        "include : cat part |\n", "@include : part\n", "include command into cache : cat part\n",
        "include command : \"echo 'V1 =  it''s' \"\"so\"\"\"\n",
        "if <condition>\ninclude : part\nendif\n" } },
    { "locals",
      { "", "LOCAL_CONFIG_FILE = first\n", "LOCAL_CONFIG_FILE = first, second first\n",
        "LOCAL_CONFIG_FILE = cat second first |\n",
        "LOCAL_CONFIG_FILE = none,first\nREQUIRE_LOCAL_CONFIG_FILE = false\n",
        "LOCAL_CONFIG_FILE = first$(USERNAME)\n" } },
    { "folders_setting",
      { "", "LOCAL_CONFIG_DIR = d\n", "LOCAL_CONFIG_DIR = none, d/ e\n",
        "LOCAL_CONFIG_DIR = d\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = ^[0-9]\n" } },
    { "redirect",
      { "", "", "LOCAL_CONFIG_FILE = second\n", "LOCAL_CONFIG_FILE = first,second\n", "LOCAL_CONFIG_FILE =\n",
        "LOCAL_CONFIG_DIR = e\n" } },
    { "rarely_fault", { "", "", "", "", "", "", "", "", "", "", "", "<fault>" } },
    { "fault",
      { "nonsense\n",
        "two words\n",
        "A-B = 1\n",
        "V0+=1\n",
        "= 1\n",
        "if true\n",
        "endif\n",
        "else\n",
        "if 1 > 0\nendif\n",
        "if\nendif\n",
        "if word\nendif\n",
        "if version > 8\nendif\n",
        "if defined a b\nendif\n",
        "if true\nelse\nelse\nendif\n",
        "if true\nelse\nelif true\nendif\n",
        "V0 @=end\n",
        "error : stop\n",
        "include : none\n",
        "include often : part\n",
        "include : root\n",
        "use : Submit\n",
        "REQUIRE_LOCAL_CONFIG_FILE = true\nLOCAL_CONFIG_FILE = none\nLOCAL_CONFIG_DIR =\n" } },
    { "options",
      { "", "", "-subsystem\nSUBMIT\n", "-local-name\nMINE\n", "-subsystem\nSCHEDD\n-local-name\nmine\n" } },
    { "prefix", { "_CONDOR_", "_condor_", "_Condor_TOOL.", "CONDOR_" } },
};

static const struct {
    const char *path, *text;
} files[] = {
    { "root", "LETTER = V\nN0 = 4\nN1 = $(N0) + 1\nB0 = true\nS0 = \"s\"\nP0 = <path>\nLIST = a,b,c,d\n"
              "SHOW = 0[$(V0)] 1[$(V1)] 2[$(V2)] 3[$(V3)] 4[$(V4)] 5[$(V5)] 6[$(V6)] 7[$(V7)] $(ORDER) \\\n"
              "$(COLLECTOR_HOST) $(SEC_DEFAULT_ENCRYPTION) $(SEC_CLIENT_AUTHENTICATION)\n"
              "<lines><include><lines><locals><folders_setting><lines><rarely_fault>" },
    { "part", "ORDER = $(ORDER) part\n<lines>" },
    { "first", "ORDER = $(ORDER) first\n<lines><redirect>" },
    { "second", "ORDER = $(ORDER) second\n<line>" },
    { "d/10-a", "ORDER = $(ORDER) 10\n<line>" },
    { "d/9-b.conf", "ORDER = $(ORDER) 9\n" },
    { "d/Z", "ORDER = $(ORDER) Z\n" },
    { "d/a", "ORDER = $(ORDER) a\n" },
    { "d/a~", "ORDER = $(ORDER) backup\n" },
    { "d/.hidden", "ORDER = $(ORDER) hidden\n" },
    { "d/b.rpmnew", "ORDER = $(ORDER) rpmnew\n" },
    { "d/inner/c", "ORDER = $(ORDER) inner\n" },
    { "e/a", "ORDER = $(ORDER) e\n<line>" },
    { "run", "<next><prefix><this>=<_><text>\n<options>" },
};

typedef struct {
    FILE *out;
    unsigned short random[3];
    size_t variable;
} generator;

static size_t below(generator *g, size_t limit)
{
    return (size_t)nrand48(g->random) % limit;
}

static void produce(generator *g, const char *text, int depth);

static void produce_rule(generator *g, lq_str name, int depth)
{
    for (const rule *r = grammar; r < grammar + LQ_COUNT(grammar); r++) {
        if (!lq_str_equal(name, lq_str_of(r->name)))
            continue;

        bool nests = lq_str_equal(name, LQ_STR("lines")) || lq_str_equal(name, LQ_STR("line"));
        size_t count = 1;

        while (count < MAX_CHOICES && r->choices[count])
            count++;
        produce(g, r->choices[nests && depth > MAX_DEPTH ? 0 : below(g, count)], depth + 1 + nests);
        return;
    }
    fprintf(stderr, "configgen: no rule <%.*s>\n", LQ_STR_ARG(name));
    exit(1);
}

static void produce_symbol(generator *g, lq_str name, int depth)
{
    if (lq_str_equal(name, LQ_STR("next")))
        g->variable = below(g, VARIABLES);
    else if (lq_str_equal(name, LQ_STR("digit")))
        fprintf(g->out, "%zu", g->variable);
    else if (lq_str_equal(name, LQ_STR("this")))
        fprintf(g->out, "V%zu", g->variable);
    else if (!lq_str_equal(name, LQ_STR("lower")))
        produce_rule(g, name, depth);
    else if (g->variable > 0)
        fprintf(g->out, "V%zu", below(g, g->variable));
    else
        fputs("LETTER", g->out);
}

/* \1 stands for a plain less-than sign. */
static void produce(generator *g, const char *text, int depth)
{
    for (; *text; text++) {
        if (*text == '<') {
            lq_str name = { text + 1, strcspn(text + 1, ">") };

            produce_symbol(g, name, depth);
            text += name.len + 1;
        } else {
            fputc(*text == '\1' ? '<' : *text, g->out);
        }
    }
}

static bool write_case(generator *g, const char *folder)
{
    if (mkdir(folder, 0777) < 0 || chdir(folder) < 0 || mkdir("d", 0777) < 0 || mkdir("d/inner", 0777) < 0 ||
        mkdir("e", 0777) < 0)
        return false;
    for (size_t i = 0; i < LQ_COUNT(files); i++) {
        if (!(g->out = fopen(files[i].path, "w")))
            return false;
        produce(g, files[i].text, 0);
        if (fclose(g->out) != 0)
            return false;
    }
    return chdir("..") == 0;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: configgen SEED COUNT\n", stderr);
        return 2;
    }

    unsigned long seed = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
    generator g = { .random = { 1, (unsigned short)seed, (unsigned short)(seed >> 16) } };

    for (unsigned long i = 1; i <= count; i++) {
        char folder[24];

        snprintf(folder, sizeof folder, "%lu", i);
        if (!write_case(&g, folder)) {
            perror("configgen");
            return 1;
        }
    }
    return 0;
}
