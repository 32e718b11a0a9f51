/* Keys, and handshakes with a daemon that does what no real one can be made to. */
#include <openssl/evp.h>
#include <stdlib.h>
#include <unistd.h>

#include "auth/keys.h"
#include "auth/peer.h"
#include "support/link.h"
#include "support/unit.h"

static const char zeros[32];

static void assert_hex(const uint8_t key[LQ_KEY_SIZE], const char *expected)
{
    lq_buf hex = { 0 };

    for (size_t i = 0; i < LQ_KEY_SIZE; i++)
        lq_buf_printf(&hex, "%02x", key[i]);
    assert_string_equal(lq_buf_cstr(&hex), expected);
    lq_buf_free(&hex);
}

static void key_vectors(void **state)
{
    uint8_t key[LQ_KEY_SIZE];

    (void)state;
    assert_true(lq_stream_key(key, (lq_str){ zeros, sizeof zeros }));
    assert_hex(key, "3033577237a2237a777164df687ffd343ce7f9eee387074407a70ae65f79bf23");
    assert_true(lq_token_key(key, LQ_STR("a.b"), (lq_str){ zeros, sizeof zeros }));
    assert_hex(key, "b2254da56f03a9cbd37f7a9f1894bd728f1b46a4d2f677e068ee585627aba92d");
}

static void both_sides_agree_on_a_key(void **state)
{
    char points[2][LQ_BASE64_SIZE(LQ_POINT_SIZE)];
    uint8_t keys[2][LQ_KEY_SIZE];
    EVP_PKEY *ours = lq_key_offer(points[0]), *theirs = lq_key_offer(points[1]);

    (void)state;
    assert_true(lq_key_agree(keys[0], ours, lq_str_of(points[1])));
    assert_true(lq_key_agree(keys[1], theirs, lq_str_of(points[0])));
    assert_memory_equal(keys[0], keys[1], LQ_KEY_SIZE);
    /* Off the curve, and the point at infinity. */
    points[1][10] = points[1][10] == 'A' ? 'B' : 'A';
    assert_false(lq_key_agree(keys[0], ours, lq_str_of(points[1])));
    assert_false(lq_key_agree(keys[0], ours, LQ_STR("AA==")));
    EVP_PKEY_free(ours);
    EVP_PKEY_free(theirs);
}

static void base64(void **state)
{
    static const char *const cases[][2] = {
        { "YQ", "a" },         { "YQ==", "a" },        { "YWI", "ab" }, { "YWJj", "abc" },
        { "-_8", "\373\377" }, { "+/8=", "\373\377" }, { "", NULL },    { "Y!Jj", NULL },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        lq_buf out = { 0 };

        assert_int_equal(lq_base64_decode(&out, lq_str_of(cases[i][0])), cases[i][1] != NULL);
        assert_string_equal(lq_buf_cstr(&out), cases[i][1] ? cases[i][1] : "");
        lq_buf_free(&out);
    }
}

/* Shake hands with what the daemon's end has buffered, and expect a failure with these words. */
static void assert_handshake_fails(test_link *link, const char *required, const char *words)
{
    lq_peer peer = { 0 };
    lq_error err = { 0 };

    setenv("CONDOR_CONFIG", "ONLY_ENV", 1);
    setenv(required, "REQUIRED", 1);

    lq_config *config = lq_config_load("TOOL", &err);

    assert_non_null(config);
    assert_int_equal(lq_peer_init(&peer, config, "schedd", LQ_STR("127.0.0.1:1"), 0, &err), 0);
    link_hang_up(link->daemon);

    lq_request request = { .command = 1111, .authentication = peer.policy.authentication };

    assert_int_equal(lq_handshake(&peer, link->client, &request, &err), -1);
    lq_buf_free(&request.reasons);
    if (!strstr(err.message, words))
        fail_msg("\"%s\" lacks \"%s\"", err.message, words);
    assert_null(peer.session.id);
    unsetenv(required);
    lq_peer_free(&peer);
    lq_config_free(config);
    link_close(link);
}

static void what_is_required_is_never_given_up(void **state)
{
    static const char *const cases[][3] = {
        { "_CONDOR_SEC_CLIENT_AUTHENTICATION", "Authentication = \"NO\"", "will not authenticate" },
        { "_CONDOR_SEC_DEFAULT_AUTHENTICATION", "A = 1", "will not authenticate" },
        { "_CONDOR_SEC_CLIENT_ENCRYPTION", "Encryption = \"YES\"", "will not encrypt" },
        { "_CONDOR_SEC_DEFAULT_INTEGRITY", "Integrity = \"YES\"", "will not encrypt" },
        { "_CONDOR_SEC_CLIENT_ENCRYPTION", "ECDHPublicKey = \"AAAA\"", "cannot agree on a key" },
    };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        test_link link = link_open(10000);

        link_send_ad(link.daemon, cases[i][1]);
        link_send_ad(link.daemon, "ReturnCode = \"AUTHORIZED\"");
        assert_handshake_fails(&link, cases[i][0], cases[i][2]);
    }
}

static test_link link_choosing(int64_t method)
{
    test_link link = link_open(10000);

    link_send_ad(link.daemon, "Authentication = \"YES\"\nAuthRequired = false\nAuthMethodsList = \"FS\"");
    lq_send_int(link.daemon, method);
    return link;
}

static void only_an_offered_method_is_run(void **state)
{
    static const int64_t choices[] = { 0, 2, 2048, 2048 | 4, -1 };

    (void)state;
    for (size_t i = 0; i < LQ_COUNT(choices); i++) {
        test_link link = link_choosing(choices[i]);

        link_send_ad(link.daemon, "ReturnCode = \"AUTHORIZED\"");
        assert_handshake_fails(&link, "_CONDOR_SEC_CLIENT_AUTHENTICATION",
                               "with FS: it offers that but cannot run it");
    }
}

static void fs_makes_only_proper_folders_and_leaves_none(void **state)
{
    static const char *const cases[][2] = {
        { "/other", "not named FS_*" },
        { "/FS_XXX/../other", "not named FS_*" },
        { "/FS_REMOTE_host_1_XXXabc", "not named FS_*" },
        { "/FS_192.0.2.7_9618_XXXabc", "does not name its address" },
        { "/FS_XXXabc", "did not accept the folder" },
        { "/FS_192.0.2.7_9618_XXXabc_", "XXXabc_127.0.0.1:" },
    };
    char folder[] = "/tmp/htq-auth.XXXXXX";

    (void)state;
    assert_non_null(mkdtemp(folder));
    for (size_t i = 0; i < LQ_COUNT(cases); i++) {
        test_link link = link_choosing(4);

        lq_put_bytes(link.daemon, folder, strlen(folder));
        lq_put_string(link.daemon, lq_str_of(cases[i][0]));
        lq_put_end(link.daemon);
        lq_send_int(link.daemon, -1);
        lq_send_int(link.daemon, 0);
        assert_handshake_fails(&link, "_CONDOR_SEC_CLIENT_AUTHENTICATION", cases[i][1]);
    }
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(key_vectors),
        cmocka_unit_test(both_sides_agree_on_a_key),
        cmocka_unit_test(base64),
        cmocka_unit_test(what_is_required_is_never_given_up),
        cmocka_unit_test(only_an_offered_method_is_run),
        cmocka_unit_test(fs_makes_only_proper_folders_and_leaves_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
