/* Checks the key of orders.csv, and exits as the command does. */
#include <keyproof/keyproof.h>

int main(void) {
    kp_error error;
    kp_suite *suite = NULL;
    kp_report *report = NULL;
    kp_outcome outcome = KP_OUTCOME_ERROR;
    const char *check = "{\"rule\": \"unique\", \"fields\": [\"order_id\", \"line_number\"]}";

    if (kp_suite_new(&suite, &error) == KP_OK &&
        kp_suite_set_data(suite, "{\"path\": \"orders.csv\"}", &error) == KP_OK &&
        kp_suite_add_check(suite, check, &error) == KP_OK &&
        kp_suite_run(suite, NULL, &report, &error) == KP_OK &&
        kp_report_write(report, KP_FORMAT_JSON, 0, stdout, &error) == KP_OK) {
        outcome = kp_report_outcome(report);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    kp_report_free(report);
    kp_suite_free(suite);
    return (int)outcome;
}
