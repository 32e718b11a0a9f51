/* Finding a keyword by any of its spellings. */
#include "job/request.h"
#include "submit/builder.h"
#include "submit/kw_table.h"

enum { PLACES = 2048 }; /* over twice the number of spellings */

typedef struct {
    const char *text;
    uint16_t len, keyword;
    bool is_attr;
} spelling;

static spelling spellings[PLACES];

static spelling *place_of(lq_str word)
{
    size_t i = lq_hash_caseless(word) % PLACES;

    while (spellings[i].text && lq_str_casecmp((lq_str){ spellings[i].text, spellings[i].len }, word) != 0)
        i = (i + 1) % PLACES;
    return &spellings[i];
}

static void add_spellings(const char *list, size_t keyword, bool is_attr)
{
    lq_str rest = lq_str_of(list ? list : ""), word;

    while (lq_str_next_item(&rest, " ", &word)) {
        spelling *place = place_of(word);

        if (!place->text)
            *place = (spelling){ word.ptr, (uint16_t)word.len, (uint16_t)keyword, is_attr };
    }
}

const lq_keyword *lq_keyword_find(lq_str word, bool or_attr)
{
    static bool ready;

    for (size_t i = 0; !ready && i < lq_keyword_count; i++) {
        add_spellings(lq_keywords[i].name, i, false);
        add_spellings(lq_keywords[i].aliases, i, false);
        if (!(lq_keywords[i].flags & LQ_KW_KEY_ONLY))
            add_spellings(lq_keywords[i].attr, i, true);
    }
    ready = true;

    const spelling *found = place_of(word);

    return found->text && (or_attr || !found->is_attr) ? &lq_keywords[found->keyword] : NULL;
}

const char *lq_keyword_at(size_t index)
{
    /* Those that do nothing here come last in the table. */
    return index < lq_keyword_count && lq_keywords[index].audience < LQ_FOR_VM ? lq_keywords[index].name
                                                                               : NULL;
}

bool lq_keyword_exists(lq_str word)
{
    lq_str tag;

    return lq_keyword_find(word, false) || lq_request_keyword_tag(word, &tag);
}

bool lq_key_is_prunable(lq_str key)
{
    const lq_keyword *keyword = lq_keyword_find(key, true);

    return keyword ? !(keyword->flags & LQ_KW_VARIABLE) : lq_str_has_caseprefix(key, LQ_STR("MY."));
}
