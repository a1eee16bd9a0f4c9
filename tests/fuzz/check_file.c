/* For libFuzzer: reads any bytes as a check file, whose kind the first one chooses, and plans it.
 */
#include "model/result.h"
#include "suite/suite.h"
#include "target.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const endings[] = {"yaml", "json", "ttl", "RuleSetVersion.yaml"};
    if (size == 0) {
        return 0;
    }
    char path[80];
    (void)snprintf(path, sizeof path, "/tmp/keyproof-fuzz-%d.%s", getpid(), endings[bytes[0] % 4]);
    FILE *file = fopen(path, "we");
    if (file == NULL || fwrite(bytes + 1, 1, size - 1, file) != size - 1 || fclose(file) != 0) {
        abort();
    }
    kp_error error = {0};
    kp_suite *suite = NULL;
    kp_report *report = calloc(1, sizeof *report);
    if ((kp_suite_new(&suite, &error) != KP_OK || kp_suite_add_file(suite, path, &error) != KP_OK ||
         kp_suite_plan(suite, NULL, report, &error) != KP_OK) &&
        error.message[0] == '\0') {
        abort();
    }
    kp_report_free(report);
    kp_suite_free(suite);
    (void)unlink(path);
    return 0;
}
