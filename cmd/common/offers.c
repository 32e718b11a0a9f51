/* What completion can offer without the pool. */
#include "common/offers.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "queue/journal.h"
#include "queue/keywords.h"

enum { RECENT_EDITS = 20 };

void offer(struct offers *offers, lq_str stem, struct candidate candidate)
{
    lq_arena *arena = lq_store_arena(offers->store);
    lq_str text = lq_str_of(candidate.text);

    if (!lq_str_has_caseprefix(text, stem) ||
        (!candidate.any_case && strncmp(text.ptr, stem.ptr, stem.len) != 0) || cli_has_controls(text))
        return;
    candidate.typed = stem.len;
    candidate.text = lq_arena_text(arena, text);
    candidate.note = lq_arena_text(arena, lq_str_of(candidate.note ? candidate.note : ""));
    if (!candidate.text || !candidate.note || !LQ_PUSH(&offers->candidates, candidate))
        offers->incomplete = true;
}

void offer_choices(struct offers *offers, const char *choices)
{
    lq_buf text = { 0 };

    for (lq_str rest = lq_str_of(choices), choice; lq_str_next_item(&rest, "|", &choice); text.len = 0) {
        lq_buf_str(&text, choice);
        offer(offers, offers->word, (struct candidate){ lq_buf_cstr(&text) });
    }
    lq_buf_free(&text);
}

void offer_files(struct offers *offers)
{
    const char *slash = strrchr(offers->word.ptr, '/');
    size_t folder_len = slash ? (size_t)(slash + 1 - offers->word.ptr) : 0;
    lq_str stem = lq_str_from(offers->word, folder_len);
    lq_buf text = { 0 };

    lq_buf_str(&text, slash ? (lq_str){ offers->word.ptr, folder_len } : LQ_STR("."));

    DIR *folder = opendir(lq_buf_cstr(&text));

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct stat status;
        bool is_folder = entry->d_type == DT_DIR;

        if (strncmp(entry->d_name, stem.ptr, stem.len) != 0 || (entry->d_name[0] == '.' && stem.len == 0))
            continue;
        if (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN)
            is_folder = fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
        text.len = 0;
        lq_buf_printf(&text, "%s%s", entry->d_name, is_folder ? "/" : "");
        offer(offers, stem, (struct candidate){ lq_buf_cstr(&text), .open = is_folder });
    }
    if (folder)
        closedir(folder);
    lq_buf_free(&text);
}

void offer_keywords(struct offers *offers, bool edits)
{
    lq_buf text = { 0 };
    const char *keyword;

    for (size_t i = 0; (keyword = lq_keyword_at(i)); i++, text.len = 0) {
        lq_buf_printf(&text, "%s%s", keyword, edits ? "" : "=");
        if (!edits || strchr(keyword, '_'))
            offer(offers, offers->word,
                  (struct candidate){ lq_buf_cstr(&text), .any_case = true, .open = !edits });
    }
    lq_buf_free(&text);
}

void offer_edits(struct offers *offers)
{
    lq_journal *journal = lq_journal_open(&offers->ignored);
    lq_records records = { 0 };
    lq_buf text = { 0 };

    if (journal)
        lq_journal_list(journal, offers->word.len > 0 ? MOST_CANDIDATES : RECENT_EDITS, &records,
                        &offers->ignored);
    for (size_t i = 0; i < records.count; i++, text.len = 0) {
        const lq_record *record = &records.items[i];

        lq_buf_int(&text, record->number);
        if (record->state != LQ_EDIT_NOT_MADE && record->state != LQ_EDIT_UNREADABLE && !record->undone_by)
            offer(offers, offers->word, (struct candidate){ lq_buf_cstr(&text), record->command });
    }
    lq_buf_free(&text);
    free(records.items);
    lq_journal_free(journal);
}
