/* The binding's progress callback. One in Python would have the library's threads wait for the GIL.
 */
#include <keyproof/keyproof.h>
#include <stdatomic.h>

KP_API bool kp_python_goes_on(void *is_cancelled, const char *step, double fraction) {
    (void)step;
    (void)fraction;
    return !atomic_load((atomic_bool *)is_cancelled);
}
