/* Reading a half-typed line by the command's own table, to learn what kind of word comes next. */
#include "common/complete.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/offers.h"
#include "common/words.h"
#include "queue/pool.h"

enum { PATIENCE_MS = 700, LONGEST_NOTE = 40 };

/* What the words before the cursor leave open. */
struct place {
    const struct command *command;
    const struct option_spec *option; /* whose argument is due */
    unsigned offers;                  /* for a bare word */
    const char *verbs;                /* if one of them is due */
    const char *attribute;            /* whose value is due */
    bool selected, edits;             /* for qedit: jobs are named; and no more may be */
};

static void read_option(struct offers *offers, struct place *place, const char *value)
{
    const struct option_spec *option = place->option;
    struct selection *selection = &offers->selection;
    bool selects = true;

    if (option->offers & OFFER_JOB)
        lq_ids_parse(&selection->ids, lq_str_of(value), &offers->ignored);
    else if (option->offers & OFFER_OWNER)
        selection_add_owner(selection, value, &offers->ignored);
    else if (strcmp(option->name, "constraint") == 0)
        selection_add_constraint(selection, value, &offers->ignored);
    else
        selects = strcmp(option->name, "held-for") == 0;
    if (option->offers & OFFER_SCHEDD || strcmp(option->name, "addr") == 0)
        offers->name = value;
    if (strcmp(option->name, "pool") == 0)
        offers->pool = value;
    place->selected |= selects;
    place->edits |= selects;
    place->option = NULL;
}

static void read_bare(struct offers *offers, struct place *place, const char *word)
{
    bool assigns = place->offers & OFFER_VALUE, is_id = isdigit((unsigned char)word[0]);
    bool takes_owner =
        !assigns || !(place->selected || selection_has_default(offers->cli) || strchr(word, '='));

    if (place->verbs) {
        place->verbs = NULL;
    } else if (place->attribute) {
        place->attribute = NULL;
    } else if (place->offers & OFFER_JOB && is_id) {
        lq_ids_parse(&offers->selection.ids, lq_str_of(word), &offers->ignored);
        place->selected = true;
    } else if (place->offers & OFFER_OWNER && takes_owner) {
        selection_add_owner(&offers->selection, word, &offers->ignored);
        place->selected = place->edits = true;
    } else if (assigns) {
        place->attribute = strchr(word, '=') ? NULL : word;
        place->edits = true;
    }
}

static void read_word(struct offers *offers, struct place *place, const char *word)
{
    const struct option_spec *option = cli_find_option(place->command, word);

    if (place->option) {
        read_option(offers, place, word);
    } else if (option) {
        place->option = option->argument ? option : NULL;
        place->offers = !option->argument && option->offers ? option->offers : place->command->offers;
    } else {
        read_bare(offers, place, word);
    }
}

static void offer_options(struct offers *offers, const struct option_spec *options)
{
    const char *dashes = lq_str_has_caseprefix(offers->word, LQ_STR("--")) ? "--" : "-";
    lq_buf text = { 0 };

    for (const struct option_spec *option = options; option->name; option++, text.len = 0) {
        lq_buf_printf(&text, "%s%s", dashes, option->name);
        /* An alias is offered only once it has been typed, lest it complete to another option. */
        if (option->id != OPTION_LACKING && (option->help || text.len == offers->word.len))
            offer(offers, offers->word, (struct candidate){ lq_buf_cstr(&text) });
    }
    lq_buf_free(&text);
}

/* The name that is being typed at the end of an expression, unless that is inside a string. */
static void offer_in_expression(struct offers *offers, unsigned kinds, bool quoted)
{
    lq_str word = offers->word;
    size_t start = word.len, quotes = 0;

    while (start > 0 && (isalnum((unsigned char)word.ptr[start - 1]) || word.ptr[start - 1] == '_'))
        start--;
    for (size_t i = 0; i < start; i++)
        quotes += word.ptr[i] == '"' && (i == 0 || word.ptr[i - 1] != '\\');
    if (quotes % 2 == 1 || isdigit((unsigned char)word.ptr[start]))
        return;
    if (start >= strlen("TARGET.") &&
        lq_str_has_caseprefix(lq_str_from(word, start - strlen("TARGET.")), LQ_STR("TARGET.")))
        kinds = OFFER_SLOT_ATTRIBUTE;
    if (kinds & OFFER_JOB_ATTRIBUTE)
        offer_job_attributes(offers, lq_str_from(word, start), quoted || start > 0);
    if (kinds & OFFER_SLOT_ATTRIBUTE)
        offer_slot_attributes(offers, lq_str_from(word, start), quoted || start > 0);
}

static void offer_kinds(struct offers *offers, unsigned kinds, bool quoted)
{
    bool empty = offers->word.len == 0, numeric = isdigit((unsigned char)offers->word.ptr[0]);

    /* With nothing typed, only the likeliest kind is listed. */
    if (empty && kinds & OFFER_JOB)
        kinds = OFFER_JOB;
    if (empty && kinds & (OFFER_FILE | OFFER_JOB_ATTRIBUTE))
        kinds &= ~(unsigned)OFFER_KEYWORD;
    if (kinds & OFFER_JOB)
        offer_jobs(offers);
    if (kinds & OFFER_OWNER && !numeric)
        offer_owners(offers);
    if (kinds & OFFER_SCHEDD)
        offer_schedds(offers);
    if (kinds & OFFER_MACHINE)
        offer_machines(offers);
    if (kinds & (OFFER_JOB_ATTRIBUTE | OFFER_SLOT_ATTRIBUTE))
        offer_in_expression(offers, kinds, quoted);
    if (kinds & OFFER_KEYWORD)
        offer_keywords(offers, kinds & OFFER_VALUE);
    if (kinds & OFFER_FILE)
        offer_files(offers);
    if (kinds & OFFER_EDIT)
        offer_edits(offers);
}

/* qedit takes jobs first, and then ATTR VALUE or ATTR=VALUE. */
static void offer_edit_word(struct offers *offers, const struct place *place, bool quoted)
{
    const unsigned jobs = OFFER_JOB | OFFER_OWNER;
    lq_str word = offers->word, name = { word.ptr, strcspn(word.ptr, "=") };
    bool has_jobs = place->selected || selection_has_default(offers->cli);

    if (place->attribute)
        offer_values(offers, lq_str_of(place->attribute), word);
    else if (name.len < word.len)
        offer_values(offers, name, lq_str_from(word, name.len + 1));
    else if (!place->edits && (!has_jobs || isdigit((unsigned char)word.ptr[0])))
        offer_kinds(offers, place->offers & jobs, quoted);
    else
        offer_kinds(offers, place->offers & ~jobs, quoted);
    if (offers->candidates.count == 0 && (place->attribute ? word.len > 0 : name.len + 1 < word.len))
        offer_in_expression(offers, OFFER_JOB_ATTRIBUTE, true);
}

static void offer_arguments(struct offers *offers, const struct command *command, const struct words *words)
{
    struct place place = { command, .offers = command->offers, .verbs = command->verbs };
    bool quoted = words->open != '\0';

    for (size_t i = 1; i < words->count - words->in_word; i++)
        read_word(offers, &place, words->items[i]);
    if (!offers->name && !offers->pool)
        selection_default(&offers->selection, offers->cli, &offers->ignored);
    if (place.option && place.option->offers & OFFER_CHOICE) {
        offer_choices(offers, place.option->argument);
    } else if (place.option) {
        offer_kinds(offers, place.option->offers, quoted);
    } else if (offers->word.ptr[0] == '-') {
        offer_options(offers, command->options);
        offer_options(offers, cli_shared_options);
    } else if (place.verbs) {
        offer_choices(offers, place.verbs);
    } else if (place.offers & OFFER_VALUE) {
        offer_edit_word(offers, &place, quoted);
    } else {
        offer_kinds(offers, place.offers, quoted);
    }
}

static void offer_all(struct offers *offers, const struct command *const *commands, const struct words *words)
{
    size_t before = words->count - words->in_word;
    const struct command *command =
        commands && before > 0 ? cli_find_command(commands, words->items[0]) : NULL;

    if (!commands)
        offer_arguments(offers, offers->cli->command, words);
    else if (command && !(command->offers & OFFER_COMMAND))
        offer_arguments(offers, command, words);
    else if (command || before == 0)
        for (; *commands; commands++)
            offer(offers, offers->word, (struct candidate){ (*commands)->name });
}

/* Append text to a line that ends as `open` says. */
static void add_quoted(lq_buf *out, const char *text, char open)
{
    if (!open && *text)
        cli_quote(out, lq_str_of(text));
    for (; open && *text; text++)
        if (open == '\'' && *text == '\'')
            lq_buf_text(out, "'\\''");
        else if (open == '"' && *text == '!')
            lq_buf_text(out, "\"'!'\"");
        else
            lq_buf_printf(out, "%s%c", open == '"' && strchr("\"\\$`", *text) ? "\\" : "", *text);
}

static int compare(const void *a, const void *b)
{
    return strverscmp(((const struct candidate *)a)->text, ((const struct candidate *)b)->text);
}

/* What was typed takes the candidates' case if they agree on it, so that their common start never loses it.
 */
static bool respells(const struct offers *offers, lq_str replaced)
{
    const struct candidate *first = offers->candidates.items;

    for (const struct candidate *c = first; c < first + offers->candidates.count; c++)
        if (!c->any_case || c->typed != first->typed || strncmp(c->text, first->text, c->typed) != 0)
            return false;
    return !offers->incomplete && replaced.len >= first->typed &&
           lq_str_has_caseprefix(lq_str_of(first->text), lq_str_from(replaced, replaced.len - first->typed));
}

static void add_completion(struct completions *out, lq_buf *text, lq_buf *label, bool open)
{
    struct completion item = { lq_arena_text(&out->arena, lq_buf_view(text)),
                               lq_arena_text(&out->arena, lq_buf_view(label)), open };

    if (text->failed || out->arena.failed || !LQ_PUSH(out, item))
        out->arena.failed = true;
    text->len = label->len = 0;
}

static void add_label(lq_buf *label, const struct candidate *candidate)
{
    lq_str note = { candidate->note, strcspn(candidate->note, "\t\n") };

    lq_buf_text(label, candidate->text);
    if (note.len == 0)
        return;
    lq_buf_text(label, "  (");
    lq_buf_visible(label, (lq_str){ note.ptr, note.len < LONGEST_NOTE ? note.len : LONGEST_NOTE });
    lq_buf_char(label, ')');
}

static void render(struct offers *offers, lq_str replaced, char open, struct completions *out)
{
    const struct candidate *all = offers->candidates.items;
    lq_buf text = { 0 }, label = { 0 };
    bool respell = respells(offers, replaced);

    qsort(offers->candidates.items, offers->candidates.count, sizeof *all, compare);
    for (const struct candidate *c = all; c < all + offers->candidates.count; c++) {
        if (c > all && compare(c - 1, c) == 0)
            continue;
        lq_buf_add(&text, replaced.ptr, replaced.len - (respell ? c->typed : 0));
        add_quoted(&text, c->text + (respell ? 0 : c->typed), open);
        add_label(&label, c);
        add_completion(out, &text, &label, c->open);
    }
    /* The word itself stands for the rest, and keeps the shell from adding what only these share. */
    if (offers->incomplete) {
        lq_buf_str(&text, replaced);
        lq_buf_text(&label, "...");
        add_completion(out, &text, &label, true);
    }
    if (out->arena.failed)
        out->count = 0;
    lq_buf_free(&text);
    lq_buf_free(&label);
}

/* The words of the line's last command. */
static int split_last(struct words *words, lq_str line, lq_error *err)
{
    lq_str rest = line;
    int rc;

    do
        rc = words_split(words, &rest, err);
    while (rc == 0 && rest.len > 0);
    if (rc == 0 && !words->in_word && line.len > 0 && line.ptr[line.len - 1] == ';')
        words->count = 0;
    return rc;
}

void complete_line(struct cli *cli, const struct command *const *commands, lq_str line, size_t replaced,
                   struct completions *out)
{
    struct offers offers = { .cli = cli };
    struct words words = { 0 };

    if (replaced <= line.len && split_last(&words, line, &offers.ignored) == 0 &&
        (!words.open || strchr("'\"", words.open)) && (offers.store = lq_store_new(&offers.ignored))) {
        offers.word = lq_str_of(words.in_word ? words.items[words.count - 1] : "");
        lq_limit_waits(PATIENCE_MS);
        offer_all(&offers, commands, &words);
        lq_limit_waits(0);
    }
    if (offers.candidates.count > 0)
        render(&offers, lq_str_from(line, line.len - replaced), words.open, out);
    free(offers.candidates.items);
    selection_free(&offers.selection);
    lq_store_free(offers.store);
    words_free(&words);
}

void completions_free(struct completions *completions)
{
    free(completions->items);
    lq_arena_free(&completions->arena);
}

/* A line for each: "+" if the word goes on and else ".", the label, a tab and the text. */
int complete_for_script(struct cli *cli, lq_error *err)
{
    struct completions found = { 0 };
    lq_buf out = { 0 };

    if (!cli->args[0] || !cli->args[1])
        return lq_fail(err, LQ_E_INPUT, "--complete needs a line, and the end of it that will be replaced");

    lq_str line = lq_str_of(cli->args[0]), end = lq_str_of(cli->args[1]);

    if (end.len <= line.len && !strchr(end.ptr, '\n') &&
        lq_str_equal(lq_str_from(line, line.len - end.len), end))
        complete_line(cli, NULL, line, end.len, &found);
    for (size_t i = 0; i < found.count; i++)
        lq_buf_printf(&out, "%c%s\t%s\n", found.items[i].open ? '+' : '.', found.items[i].label,
                      found.items[i].text);

    int rc = cli_write(cli, &out, err);

    lq_buf_free(&out);
    completions_free(&found);
    return rc;
}
