/* Lists of whole ads. */
#include <stdlib.h>

#include "format/attribute.h"
#include "queue/format.h"

#define XML_HEADER "<?xml version=\"1.0\"?>\n<!DOCTYPE classads SYSTEM \"classads.dtd\">\n<classads>\n"

typedef struct {
    lq_attribute_printer *print;
    const char *open_ad, *close_ad;
    char separator[3];
    bool hides_empty_ads;
    const char *open_list, *between_ads, *close_list, *empty_list;
} style;

static const style styles[] = {
    [LQ_FORM_LONG] = { lq_print_long, "", "\n", "", true, "", "", "", "" },
    [LQ_FORM_NEW] = { lq_print_new, "[ ", " ]\n", "; ", false, "{\n", ",\n", "}\n", "" },
    [LQ_FORM_NEW_LINES] = { lq_print_new, "[ ", " ]\n", "; ", false, "", "", "", "" },
    [LQ_FORM_JSON] = { lq_print_json, "{", "\n}\n", ",", false, "[\n", ",\n", "]\n", "[]\n" },
    [LQ_FORM_JSON_LINES] = { lq_print_json_line, "{", "}\n", ",", true, "", "", "", "" },
    [LQ_FORM_XML] = { lq_print_xml, "<c>\n", "</c>\n", "", false, XML_HEADER, "", "</classads>\n",
                      XML_HEADER "</classads>\n" },
};

/* An attribute as it was last printed, with the separator before it; empty if it is left out. */
typedef struct {
    const lq_attr *attr;
    const lq_name *name;
    lq_buf text;
} printed;

enum { MEMO_BITS = 12, MANY_MISSES = 16 };

struct lq_ad_printer {
    const style *style;
    const lq_names *only;
    bool started, spaced;
    size_t missed;                /* attributes of the last ad that were not in the memo */
    printed memo[1 << MEMO_BITS]; /* by the attribute's address; a newcomer evicts */
};

lq_ad_printer *lq_ad_printer_new(lq_form form, const lq_names *only, lq_error *err)
{
    lq_ad_printer *printer = calloc(1, sizeof *printer);

    if (!printer) {
        lq_fail_memory(err);
        return NULL;
    }
    printer->style = &styles[form == LQ_FORM_AUTO ? LQ_FORM_LONG : form];
    printer->only = only;
    return printer;
}

void lq_ad_printer_space(lq_ad_printer *printer)
{
    printer->spaced = true;
}

void lq_ad_printer_free(lq_ad_printer *printer)
{
    for (size_t i = 0; printer && i < LQ_COUNT(printer->memo); i++)
        free(printer->memo[i].text.data);
    free(printer);
}

static bool is_secret(const lq_name *name)
{
    static const char secrets[][16] = { "Capability",  "ChildClaimIds", "ClaimId",
                                        "ClaimIdList", "ClaimIds",      "TransferKey" };

    for (size_t i = 0; i < LQ_COUNT(secrets); i++)
        if (strcasecmp(name->text, secrets[i]) == 0)
            return true;
    return lq_str_has_caseprefix(lq_name_str(name), LQ_STR("_condor_priv"));
}

static const lq_buf *text_of(lq_ad_printer *printer, const lq_name *name, const lq_attr *attr)
{
    printed *slot = &printer->memo[(uint64_t)(uintptr_t)attr * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)];

    if (slot->attr != attr || slot->name != name) {
        printer->missed++;
        slot->attr = attr;
        slot->name = name;
        slot->text.len = 0;
        if ((!printer->only || lq_names_has(printer->only, name)) && !is_secret(name)) {
            lq_buf_text(&slot->text, printer->style->separator);
            printer->style->print(&slot->text, name, attr);
        }
    }
    return &slot->text;
}

void lq_ad_printer_add(lq_ad_printer *printer, lq_buf *out, const lq_ad *ad)
{
    const style *form = printer->style;
    size_t start = out->len, skip = strlen(form->separator);
    bool empty = true;

    /* Slots differ in many attributes, and waiting for each in turn takes longer than printing it. */
    for (size_t i = 0, count = lq_ad_count(ad); printer->missed > MANY_MISSES && i < count; i++)
        __builtin_prefetch(lq_ad_attr_at(ad, i));
    printer->missed = 0;
    lq_buf_text(out, printer->started ? form->between_ads : form->open_list);
    lq_buf_text(out, form->open_ad);
    for (size_t i = 0, count = lq_ad_count(ad); i < count; i++) {
        const lq_buf *text = text_of(printer, lq_ad_name_at(ad, i), lq_ad_attr_at(ad, i));

        out->failed |= text->failed;
        if (text->len > 0) {
            lq_buf_add(out, text->data + skip, text->len - skip);
            skip = 0;
            empty = false;
        }
    }
    if (empty && form->hides_empty_ads && !printer->spaced) {
        out->len = start;
        return;
    }
    lq_buf_text(out, form->close_ad);
    if (printer->spaced && form == &styles[LQ_FORM_XML])
        lq_buf_char(out, '\n');
    printer->started = true;
}

void lq_ad_printer_end(lq_ad_printer *printer, lq_buf *out)
{
    lq_buf_text(out, printer->started ? printer->style->close_list : printer->style->empty_list);
    printer->started = false;
}
