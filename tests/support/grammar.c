/*
 * A rule is text with holes. A hole is $ and a letter: one of the sorts below, or * for any. The rules
 * stay off the clock, chance, and what docs/classads.md lists as differing from HTCondor.
 */
#include "support/grammar.h"

#include <stdio.h>
#include <stdlib.h>

#include "classad/builtin.h"

enum { MAX_DEPTH = 4, WRONG_SORT_PERCENT = 5, PARENS_PERCENT = 60 };

const char grammar_my_ad[] =
    "Cpus = 4\n"
    "Load = 0.75\n"
    "Owner = \"ann@example.org\"\n"
    "Idle = true\n"
    "Both = 1\n"
    "Need = Cpus * 512 + (Memory ?: 1)\n"
    "Sizes = { 1, Cpus, Both, 2.5 }\n"
    "Nest = [ Cpus = 9; Up = parent.Cpus; In = [ Sum = Cpus + Both ]; Far = Memory ]\n"
    "Ring = Ring2 + 1\n"
    "Ring2 = Ring ?: 5\n"
    "Echo = TARGET.Echo ?: 3\n"
    "MinCapability = 7.5\n"
    "RequireGPUs = Capability >= MinCapability && Both == 2\n";

const char grammar_target_ad[] = "Memory = 2048\n"
                                 "Both = 2\n"
                                 "Arch = \"X86_64\"\n"
                                 "Free = Memory - TARGET.Cpus - Cpus - Both\n"
                                 "Echo = TARGET.Echo ?: 4\n"
                                 "Counts = { Both, MY.Both, Cpus }\n"
                                 "GPU0 = [ Id = \"GPU-0\"; Capability = 8.0; Who = TARGET.Owner ]\n"
                                 "GPU1 = [ Id = \"GPU-1\"; Capability = 6.1; Who = Owner ]\n"
                                 "AvailableGPUs = { GPU0, GPU1, [ Capability = Both * 4.0 ] }\n";

typedef struct {
    char letter;
    /* Both are rules, each ended by a backquote. Atoms have no holes that could nest without end. */
    const char *atoms, *rules;
} sort;

static const sort sorts[] = {
    { 'i',
      "0`1`2`3`7`10`-1`-4`60`128`3661`Cpus`MY.cpus`Both`TARGET.Both`other.Both`Need`Memory`TARGET.Free`Free`"
      "Ring`Ring2`Echo`Nest.Cpus`Nest.Up`Nest.In.Sum`Nest.Far`Nest.Both`self.Both`.Cpus`'Cpus'`LEFT.Both`"
      "RIGHT.Both`ad.Both`",
      "$i + $i`$i - $i`$i-$i`$i * $i`$i / $i`$i % $i`-$i`+$i`~$i`$i & $i`$i | $i`$i ^ $i`($i << $k)`"
      "($i >> $k)`($i >>> $k)`$b + $b`$b ? $i : $i`$i ?: $i`$u ? : $i`$n[$k]`$a.Cpus`$a[\"cpus\"]`int($*)`"
      "int($w)`floor($r)`ceil($r)`ceiling($w)`round($r)`pow($k, $k)`pow(-2, $k)`quantize($i, $i)`"
      "quantize($i, $n)`size($s)`size($l)`size($a)`sum($n)`min($n)`max($n)`strcmp($s, $s)`stricmp($s, $*)`"
      "versioncmp($v, $v)`stringListSize($c)`stringListSize($c, $x)`stringListSum($w)`stringListMin($w)`"
      "stringListMax($w, $x)`getYear($t)`getMonth($t)`getDayOfYear($t)`getDayOfMonth($t)`getDayOfWeek($t)`"
      "getDays($d)`getHours($t)`getHours($d)`getMinutes($t)`getMinutes($d)`getSeconds($t)`getSeconds($d)`"
      "countMatches($b, $g)`countMatches(RequireGPUs, $g)`countMatches(MY.RequireGPUs; $g)`"
      "countMatches(Capability > $r, $g)`ifThenElse($b, $i, $i)`debug($i)`eval($e)`random(1)`" },
    { 'r',
      "0.0`-0.0`0.5`1.5`2.50`-2.5`.25`-.1`1e3`1.0E-3`3.14159`0.1`007.5`Load`MinCapability`GPU0.Capability`",
      "$r + $r`$r - $i`$i * $r`$r / $r`$r % $r`-$r`+$r`real($*)`real($w)`pow($r, $k)`pow($k, -$k)`avg($n)`"
      "quantize($r, $i)`quantize($i, $r)`quantize($r, $n)`stringListAvg($w)`$b * $r`" },
    { 'b', "true`false`TRUE`False`Idle`",
      "$b && $b`$b || $b`$* && $*`$* || $*`!$b`!$*`$i < $i`$i <= $r`$r > $r`$i >= $i`$i == $i`$i != $b`"
      "$s == $s`$s < $s`$s != $s`$t <= $t`$t == $t`$d > $d`$* == $*`($o =?= $*)`($* =!= $o)`($s is $s)`"
      "($t isnt $t)`bool($*)`isUndefined($*)`isError($*)`isString($*)`isInteger($*)`isReal($*)`isList($*)`"
      "isClassad($*)`isBoolean($*)`isAbstime($*)`isReltime($*)`member($i, $n)`member($s, $l)`"
      "identicalMember($o, $l)`anyCompare($q, $n, $i)`allCompare($q, $n, $r)`anyCompare($q, $l, $s)`"
      "versionLT($v, $v)`versionLE($v, $v)`versionEQ($v, $v)`versionGE($v, $r)`versionGT($v, $v)`"
      "version_in_range($v, $v, $v)`regexp($p, $s)`regexp($p, $s, $f)`regexpMember($p, $l)`"
      "regexpMember($p, $l, $f)`stringListMember($s, $c)`stringListIMember($s, $c, $x)`"
      "stringListSubsetMatch($c, $c)`stringListISubsetMatch($c, $c, $x)`stringListsIntersect($c, $c)`"
      "stringListsIntersect($c, $c, $x)`stringList_regexpMember($p, $c)`"
      "stringList_regexpMember($p, $c, $x, $f)`unresolved($m, $p)`(time() > 1000000000)`"
      "(CurrentTime > 1000000000)`(currentTime() > absTime(1000000000))`(absTime() > absTime(1000000000))`"
      "(dayTime() < relTime(86400))`(size(formatTime()) > 0)`(random() < 1)`(random(2.5) < 2.5)`" },
    { 's',
      "\"\"`\"a\"`\"A\"`\"b\"`\"abc\"`\"banana\"`\"Hello World\"`\" a \"`\"true\"`\"FALSE\"`\"slot1@host\"`"
      "\"a\\b\"`\"say "
      "\\\"hi\\\"!\"`\"it's\"`\"caf\u00e9\"`\"a\tb\"`Owner`TARGET.Arch`GPU1.Id`GPU0.Who`GPU1.Who`",
      "$c`$v`$w`$y`strcat($s, $*)`strcat($*, $*, $*)`strcat()`join($x, $l)`join($l)`join($x, $*, $*)`"
      "join($*, $*)`toUpper($s)`toLower($*)`substr($s, $i)`substr($s, $i, $i)`string($*)`"
      "regexps($p, $s, $z)`regexps($p, $s, $z, $f)`replace($p, $s, $z)`replace($p, $s, $z, $f)`"
      "replaceAll($p, $s, $z)`replaceall($p, $s, $z, $f)`interval($i)`interval($i * 4001)`interval($d)`"
      "formatTime($t)`formatTime($t, $h)`formatTime($i, $h)`formatTime(splitTime($t), $h)`unparse($m)`"
      "unresolved($m)`listToArgs($l)`listToArgs(argsToList($y), $k)`envV1ToV2($j)`mergeEnvironment($y, $u)`"
      "mergeEnvironment(envV1ToV2($j), envV1ToV2($j))`userHome(\"root\")`userHome($s, $s)`userHome($*)`"
      "userMap($s, $*)`userMap($s, $s, $s, $s)`$l[$k]`$b ? $s : $*`" },
    { 't',
      "absTime(\"2024-02-29T12:34:56Z\")`absTime(\"2003-01-25T09:00:00-06:00\")`absTime(\"1999-12-31 "
      "23:59:59+0530\")`ABSTIME(\"20200704T101112\")`absTime(\"2021-11-07T01:30\")`absTime(\"2010\")`",
      "absTime($i)`absTime($r * 1000000)`absTime(1700000000 + $i, $k * 1800)`absTime($d)`absTime($t)`"
      "absTime(86400, -$k * relTime(900))`$t + $d`$d + $t`$t - $d`" },
    { 'd', "relTime($D)`relTime(90)`relTime(-3725.5)`",
      "relTime($i)`relTime($r)`relTime($d)`relTime($t)`$t - $t`$d + $d`$d - $d`$d * $k`$r * $d`$d / 4`"
      "$d / -2.5`-$d`+$d`timeZoneOffset()`" },
    { 'n', "{}`{ 1, 2, 3 }`{ 4, 0.5, true }`{ 128, 256, 1024 }`Sizes`TARGET.Counts`AvailableGPUs.Capability`",
      "{ $i }`{ $i, $r, $i }`{ $u, $i, $b }`evalInEachContext($i, $g)`evalInEachContext(Need, $g)`$g.Cpus`" },
    { 'l', "{ \"a\", \"B\", \"a b\" }`{ \"\", \"x\" }`{ Owner, Arch }`",
      "$n`{ $s, $s }`{ $*, $*, $* }`split($c)`split($c, $x)`splitUserName($s)`splitSlotName($s)`"
      "argsToList($y)`argsToList($y, $k)`evalInEachContext(strcat(Who, $o), $g)`" },
    { 'a', "[]`Nest`Nest.In`GPU0`[ Cpus = 2; b = Cpus + Both ]`['a b' = 1; 'true' = 2;; x = 3; X = 4;]`",
      "[ Cpus = $i ]`[ zz = $*; Both = $k; Cpus = $i; ]`splitTime($t)`splitTime($d)`splitTime($i)`$g[$k]`" },
    { 'g', "AvailableGPUs`TARGET.AvailableGPUs`{ Nest, GPU1 }`{ [ Capability = 9; Both = 2 ], Nowhere }`",
      "{ $a, $a }`{ $a, $* }`" },
    { 'u', "undefined`UNDEFINED`error`Nowhere`TARGET.Nowhere`MY.Memory`", "$*.Nowhere`$*[$*]`nosuch($*)`" },
    /* The sorts from here on are never chosen for $*. */
    { 'D',
      "relTime(\"1+02:03:04\")`relTime(\"-5:00\")`relTime(\"1d 2h 3m 4.5s\")`relTime(\"90\")`relTime(\"\")`"
      "relTime(\"3h\")`reltime(\" - 0.25 \")`",
      "" },
    { 'o', "1`1.0`true`\"a\"`undefined`error`Cpus`", "" },
    { 'k', "0`1`1`2`2`3`5`", "" },
    { 'c',
      "\"a,b,c\"`\"a, B\"`\"b\"`\"\"`\" , \"`\"a b;c ; abc\"`\"a,,b, ,c,\"`\",A:b::\"`\"a\tb\"`\"banana, "
      "a\"`",
      "" },
    { 'w', "\"1\"`\"1,2,3\"`\"-1, -2\"`\"1.5 2\"`\" 42abc\"`\"1e2;7\"`\"0x10\"`\"\"`\"x\"`\"+3,4-\"`", "" },
    { 'x', "\",\"`\";\"`\" \"`\", \"`\":;\"`\"\"`\"a\"`", "" },
    { 'v',
      "\"8.9.10\"`\"8.10.1\"`\"8.9\"`\"23.0.0\"`\"1.01\"`\"1.001\"`\"1.0\"`\"1.00\"`\"1.010\"`\"1.09\"`"
      "\"1.1a\"`\"1.10\"`\"v2\"`\"\"`",
      "" },
    { 'p',
      "\"a\"`\"^A\"`\"(a)(n)?\"`\"(x)?(b)\"`\"[a-c]+\"`\"^(.*)@(.*)$$\"`\"\\d+\"`\"a*\"`\"\"`\"(\"`\"a b\"`"
      "\"\\bw\"`\"^\"`\"mem\"`",
      "" },
    { 'f', "\"\"`\"i\"`\"I\"`\"x\"`\"ms\"`\"g\"`\"f\"`\"fgi\"`", "" },
    { 'z', "\"\"`\"X\"`\"<\\0>\"`\"\\1\"`\"\\2-\\1\"`\"\\n\"`", "" },
    { 'q', "\"<\"`\"<=\"`\"==\"`\"!=\"`\">\"`\">=\"`\"is\"`\"isnt\"`\"=?=\"`", "" },
    { 'h', "\"%Y-%m-%d %H:%M:%S\"`\"%a %b %e %j\"`\"%x %X %U\"`\"%z %Z\"`\"%s\"`\"\"`", "" },
    { 'm', "Need`Nest.In`Sizes`RequireGPUs`Echo`Owner`Load`Ring`Nowhere`1`", "" },
    { 'e', "\"1 + Cpus\"`\"Memory\"`\"size(\\\"a\\n\\101\\\" \\\"b\\\")\"`\"[a = 2].a\"`\"1 +\"`17`", "" },
    { 'y', "\"a b\"`\"A=1 B='x y'\"`\"b=2 a='it''s' b=\"`\"'' x''y\"`\"'open\"`\"\"`\"$$$$(X) =1\"`", "" },
    { 'j', "\"A=1;B=x y\"`\"|b=1;2|a='\"`\" Z=1; ;A=2;Z=3;\"`\"A\"`\"$$$$(X);AB=1;A=2\"`\"\"`", "" },
};

enum { GENERAL_SORTS = 11 };

/* With arbitrary arguments, these read the clock or spoil the whole evaluation. */
static const char untamed[] = " time currentTime dayTime absTime formatTime random userHome unresolved eval "
                              "countMatches evalInEachContext ";

static size_t below(grammar *g, size_t limit)
{
    return (size_t)nrand48(g->random) * limit >> 31;
}

static size_t count_rules(const char *rules)
{
    size_t count = 0;

    for (; *rules; rules++)
        count += *rules == '`';
    return count;
}

static const char *rule_at(const char *rules, size_t index)
{
    while (index-- > 0)
        rules = strchr(rules, '`') + 1;
    return rules;
}

static void fill_hole(grammar *g, lq_buf *out, char letter, int depth);

static void expand(grammar *g, lq_buf *out, const char *rule, int depth)
{
    for (; *rule != '`'; rule++)
        if (*rule != '$' || *++rule == '$')
            lq_buf_char(out, *rule);
        else
            fill_hole(g, out, *rule, depth);
}

static void fill_hole(grammar *g, lq_buf *out, char letter, int depth)
{
    const sort *chosen = sorts;

    if (letter == '*' || (!strchr("okpme", letter) && below(g, 100) < WRONG_SORT_PERCENT))
        chosen += below(g, GENERAL_SORTS);
    else
        while (chosen->letter != letter)
            chosen++;

    bool atom = !*chosen->rules || below(g, MAX_DEPTH) <= (size_t)depth;
    bool parens = !atom && below(g, 100) < PARENS_PERCENT;
    const char *rules = atom ? chosen->atoms : chosen->rules;

    lq_buf_repeat(out, '(', parens);
    expand(g, out, rule_at(rules, below(g, count_rules(rules))), depth + 1);
    lq_buf_repeat(out, ')', parens);
}

/* Any function, with any number of any arguments. */
static void wild_call(grammar *g, lq_buf *out)
{
    size_t count = 0;
    const char *name;
    char word[64];

    while (lq_builtin_at(count))
        count++;
    do {
        name = lq_builtin_at(below(g, count))->name;
        snprintf(word, sizeof word, " %s ", name);
    } while (strstr(untamed, word));
    lq_buf_printf(out, "%s(", name);
    for (size_t left = below(g, 3) + below(g, 3); left > 0; left--)
        expand(g, out, &"$u`$s`$*`$*`"[3 * below(g, 4)], MAX_DEPTH - 2), lq_buf_repeat(out, ',', left > 1);
    lq_buf_char(out, ')');
}

void grammar_expression(grammar *g, lq_buf *out)
{
    size_t turn = g->made++;

    if (turn % 8 == 0) {
        wild_call(g, out);
        return;
    }

    size_t total = 0;
    const sort *chosen = sorts;

    for (size_t i = 0; i < GENERAL_SORTS; i++)
        total += count_rules(sorts[i].rules);
    for (turn = (turn - turn / 8) % total; turn >= count_rules(chosen->rules); chosen++)
        turn -= count_rules(chosen->rules);
    expand(g, out, rule_at(chosen->rules, turn), 0);
}

void grammar_typo(grammar *g, lq_buf *out)
{
    static const char keys[] = "0019.eE-+ \"'\\?:;,=!<>&|/*()[]{}xis_";
    size_t start = out->len;

    grammar_expression(g, out);
    for (size_t left = 1 + below(g, 3); left > 0 && !out->failed; left--)
        out->data[start + below(g, out->len - start)] = keys[below(g, sizeof keys - 1)];
}
