#include "submit/rows.h"

#include <errno.h>
#include <stdlib.h>

#include "config/macros.h"

enum { MAX_HELD = 1 << 20, MAX_ROWS = 100 * 1000 * 1000 };

static int file_failed(lq_error *err)
{
    return lq_fail(err, LQ_E_FAILED, "cannot keep the items in a temporary file: %s", strerror(errno));
}

int lq_rows_add(lq_rows *rows, lq_str row, lq_error *err)
{
    lq_buf *held = &rows->held;

    if (rows->count++ == MAX_ROWS)
        return lq_fail(err, LQ_E_INPUT, "the items pass the limit of %d", MAX_ROWS);
    if (held->len > MAX_HELD) {
        if ((!rows->spilled && !(rows->spilled = tmpfile())) ||
            fwrite(held->data, 1, held->len, rows->spilled) != held->len)
            return file_failed(err);
        held->len = 0;
    }
    lq_buf_str(held, row);
    lq_buf_char(held, '\n');
    return lq_buf_check(held, err);
}

int lq_rows_rewind(lq_rows *rows, lq_error *err)
{
    rows->unread = lq_buf_view(&rows->held);
    rows->in_file = rows->spilled != NULL;
    return rows->in_file && fseek(rows->spilled, 0, SEEK_SET) < 0 ? file_failed(err) : 0;
}

int lq_rows_next(lq_rows *rows, lq_str *row, lq_error *err)
{
    if (rows->in_file) {
        ssize_t len = getline(&rows->line, &rows->line_cap, rows->spilled);

        if (len > 0) {
            *row = (lq_str){ rows->line, (size_t)len - 1 };
            return 0;
        }
        if (!feof(rows->spilled))
            return file_failed(err);
        rows->in_file = false;
    }
    lq_str_cut(&rows->unread, '\n', row);
    return 0;
}

void lq_rows_free(lq_rows *rows)
{
    if (rows->spilled)
        fclose(rows->spilled);
    lq_buf_free(&rows->held);
    free(rows->line);
}
