#include "output/site/site.h"

#include "base/text.h"
#include "output/site/lesson.h"
#include "output/web/markup.h"

#include <stdio.h>
#include <string.h>

// Every file of a site has this near its start.
#define SIGNATURE "Written by warpwatch publish"

typedef struct {
    char *file, *title, *source;
    int steps;
    bool is_estimated;
    char *data; // JSON that is safe inside a script element.
} LessonPage;

struct Website {
    GArray *pages;
};

static void page_clear(void *data) {
    LessonPage *page = data;
    g_free(page->file);
    g_free(page->title);
    g_free(page->source);
    g_free(page->data);
}

Website *site_new(void) {
    Website *site = g_new(Website, 1);
    site->pages = g_array_new(false, false, sizeof(LessonPage));
    g_array_set_clear_func(site->pages, page_clear);
    return site;
}

void site_free(Website *site) {
    g_array_unref(site->pages);
    g_free(site);
}

// With no < left in it, no text of a script's can end the element.
static char *inert_json(const json_t *json) {
    g_autofree char *line = json_line(json);
    g_auto(GStrv) pieces = g_strsplit(line, "<", -1);
    return g_strjoinv("\\u003c", pieces);
}

bool site_add(Website *site, Dispatcher *dispatcher, Experiment *experiment, GError **error) {
    g_autoptr(json_t) lesson = lesson_json(dispatcher, experiment, error);
    if (!lesson) return false;
    // The number keeps two lessons of one name apart, and the rest needs no escaping in a link.
    g_autofree char *name = g_str_to_ascii(experiment->name, "C");
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
    const json_t *first = json_array_get(json_object_get(lesson, "runs"), 0);
    LessonPage page = {
        .file = g_strdup_printf("%02u-%.60s.html", site->pages->len + 1, name),
        .title = text_printable(experiment->origin->title, false),
        .source = g_strdup(json_text_or(first, "source", "")),
        .steps = experiment->step_count,
        .is_estimated = json_flag(first, "estimated"),
        .data = inert_json(lesson),
    };
    g_array_append_val(site->pages, page);
    return true;
}

static const LessonPage *page_at(const Website *site, guint index) {
    return index < site->pages->len ? &g_array_index(site->pages, LessonPage, index) : NULL;
}

guint site_count_estimated(const Website *site) {
    guint count = 0;
    for (guint i = 0; i < site->pages->len; i++) count += page_at(site, i)->is_estimated;
    return count;
}

static GString *open_page(const char *title) {
    GString *text = g_string_new(NULL);
    markup_append(text, text_asset("output/site/text/head.html.in"), SIGNATURE, title);
    return text;
}

static char *lesson_page(const Website *site, guint index) {
    const LessonPage *page = page_at(site, index);
    const LessonPage *before = index ? page_at(site, index - 1) : NULL,
                     *after = page_at(site, index + 1);
    GString *text = open_page(page->title);
    markup_append(text, text_asset("output/site/text/lesson.html.in"), before ? before->file : "",
                  after ? after->file : "", index + 1, page->title, page->source);
    g_string_append_printf(text,
                           "<script type=\"application/json\" id=\"lesson\">%s</script>\n"
                           "<script src=\"warpwatch.js\"></script>\n</body>\n</html>\n",
                           page->data);
    return g_string_free(text, false);
}

static char *index_page(const Website *site) {
    GString *text = open_page("CUDA, measured");
    g_string_append(text, text_asset("output/site/text/index.html.in"));
    for (guint i = 0; i < site->pages->len; i++) {
        const LessonPage *page = page_at(site, i);
        markup_append(
            text, "<li><a href=\"%s\">%s</a> <span class=\"quiet\">%d step%s · %s</span></li>\n",
            page->file, page->title, page->steps, page->steps == 1 ? "" : "s", page->source);
    }
    return g_string_free(g_string_append(text, "</ol>\n</main>\n</body>\n</html>\n"), false);
}

// `names` ends with NULL.
static char *joined_assets(const char *const *names) {
    GString *text = g_string_new("/* " SIGNATURE " */\n");
    for (; *names; names++) g_string_append(text, text_asset(*names));
    return g_string_free(text, false);
}

static bool may_replace(const char *path, GError **error) {
    char start[256] = "";
    FILE *file = fopen(path, "re");
    if (!file) return true;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    if (g_strstr_len(start, (gssize)length, SIGNATURE)) return true;
    return error_at(error, path, 0,
                    "this file is not from warpwatch publish, and is left as it is; choose "
                    "another folder");
}

bool site_write(const Website *site, const char *folder, GError **error) {
    static const char *const styles[] = {"output/text/report.css", "output/site/text/site.css",
                                         NULL};
    static const char *const scripts[] = {"output/site/text/dom.js", "output/site/text/views.js",
                                          "output/site/text/warp.js", "output/site/text/lesson.js",
                                          NULL};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_build_filename(folder, "warpwatch.css", NULL));
    g_ptr_array_add(texts, joined_assets(styles));
    g_ptr_array_add(paths, g_build_filename(folder, "warpwatch.js", NULL));
    g_ptr_array_add(texts, joined_assets(scripts));
    for (guint i = 0; i < site->pages->len; i++) {
        g_ptr_array_add(paths, g_build_filename(folder, page_at(site, i)->file, NULL));
        g_ptr_array_add(texts, lesson_page(site, i));
    }
    g_ptr_array_add(paths, g_build_filename(folder, "index.html", NULL));
    g_ptr_array_add(texts, index_page(site));
    for (guint i = 0; i < paths->len; i++) {
        if (!may_replace(paths->pdata[i], error)) return false;
    }
    for (guint i = 0; i < paths->len; i++) {
        if (!text_write(paths->pdata[i], texts->pdata[i], error)) return false;
    }
    return true;
}
