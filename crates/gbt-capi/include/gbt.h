/* gbt's C API. docs/c-api.md is the guide.
 *
 * Made by `cargo xtask codegen` from crates/gbt-capi/src.
 *
 * Safety: every pointer must be NULL, or point to as much as its description says. Texts are UTF-8
 * and end in NUL. NULL where it is not allowed is an error, not a crash. A function that fails
 * leaves its objects as they were, and sets any handle that it would have made to NULL. */

#ifndef GBT_H
#define GBT_H

#include <stddef.h>
#include <stdint.h>

// The values are `float`.
#define GBT_FLOAT32 32

// The values are `double`.
#define GBT_FLOAT64 64

// A row's values are adjacent, as in C.
#define GBT_ROW_MAJOR 0

// A column's values are adjacent, as in R, Julia and Fortran.
#define GBT_COLUMN_MAJOR 1

// How a call went. After a failure, `gbt_last_error` has the cause.
typedef enum GbtStatus {
  // It succeeded.
  GBT_STATUS_OK = 0,
  // A pointer is NULL, a size is wrong, or a name is not one of the choices.
  GBT_STATUS_BAD_ARGUMENT = 1,
  // A training parameter is unknown, out of range, or does not suit the data.
  GBT_STATUS_BAD_PARAMETER = 2,
  // The rows cannot be used, or do not fit the model.
  GBT_STATUS_BAD_DATA = 3,
  // The bytes are not a model, or are damaged.
  GBT_STATUS_BAD_MODEL = 4,
  // The model cannot be read, written in that format, or explained; the message says why.
  GBT_STATUS_UNSUPPORTED = 5,
  // The operating system refused a file or a thread.
  GBT_STATUS_SYSTEM = 6,
  // A fault in gbt. The objects involved can still be freed.
  GBT_STATUS_INTERNAL = 7,
} GbtStatus;

// Rows of features, with any labels, weights, offsets, groups and times.
typedef struct GbtData GbtData;

// A trained model. It never changes, so many threads can use one at the same time.
typedef struct GbtModel GbtModel;

// A model's sizes.
typedef struct GbtModelInfo {
  // The number of features.
  size_t columns;
  // The number of predictions a row. Two classes have one: the probability of the second.
  size_t outputs;
  // The number of classes, or 0 if it is not a classifier.
  size_t classes;
  // The number of boosting rounds.
  size_t rounds;
  // The number of trees.
  size_t trees;
} GbtModelInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *gbt_version(void);

// Makes a view of a matrix of `rows * columns` values, in which NaN is missing. The values are not
// copied, so they must stay in place and unchanged until `gbt_data_free`.
enum GbtStatus gbt_data_dense(const void *values,
                              int32_t value_type,
                              size_t rows,
                              size_t columns,
                              int32_t order,
                              struct GbtData **out);

// Makes a view of a sparse matrix. `row_starts` has `rows + 1` positions, and row `r` has the
// entries from `row_starts[r]` up to `row_starts[r + 1]` of `indices` and `values`, which have
// `entries` each. Everything counts from 0, and an absent entry is 0. `indices` and `values` are
// not copied, so they must stay in place and unchanged until `gbt_data_free`.
enum GbtStatus gbt_data_csr(const int64_t *row_starts,
                            const int32_t *indices,
                            const void *values,
                            int32_t value_type,
                            size_t rows,
                            size_t columns,
                            size_t entries,
                            struct GbtData **out);

// Names each of the `count` columns of dense data. If a model has names too, they match by name.
enum GbtStatus gbt_data_set_names(struct GbtData *data, const char *const *names, size_t count);

// Makes a column of dense data categorical: its values are positions, from 0, among these `count`
// levels, and any other is missing. Levels match a model's by their text.
enum GbtStatus gbt_data_set_levels(struct GbtData *data,
                                   size_t column,
                                   const char *const *levels,
                                   size_t count);

// Copies `length` values into the field "label", "weight", "offset", "group" or "time". There is
// one for each row, but labels and offsets can have several columns, one after the other. A
// `length` of 0 clears the field.
enum GbtStatus gbt_data_set_field(struct GbtData *data,
                                  const char *field,
                                  const double *values,
                                  size_t length);

// Frees data, but not the arrays that it views. NULL is allowed.
void gbt_data_free(struct GbtData *data);

// Reads a gbt, XGBoost or LightGBM file, told by its content.
enum GbtStatus gbt_model_load(const char *path, struct GbtModel **out);

// Reads the `length` bytes of such a file.
enum GbtStatus gbt_model_from_bytes(const uint8_t *bytes, size_t length, struct GbtModel **out);

// Writes a file in the format "gbt", "xgboost", "ubjson", "lightgbm" or "onnx". If that fails, a
// file already at `path` is left as it was.
enum GbtStatus gbt_model_save(const struct GbtModel *model, const char *path, const char *format);

// Sets `*size` to the size of such a file and, unless `out` is NULL, copies the file there.
// `length` must then be that size, so call this twice.
enum GbtStatus gbt_model_to_bytes(const struct GbtModel *model,
                                  const char *format,
                                  uint8_t *out,
                                  size_t length,
                                  size_t *size);

// Sets `*out` to the model's sizes.
enum GbtStatus gbt_model_info(const struct GbtModel *model, struct GbtModelInfo *out);

// A column's name, or NULL if it has none. The model owns the text.
const char *gbt_model_column(const struct GbtModel *model, size_t index);

// A class's label, in the order of the probabilities, or NULL past the last. The model owns it.
const char *gbt_model_class(const struct GbtModel *model, size_t index);

// A warning from `gbt_train` for the user, or NULL past the last. The model owns the text.
const char *gbt_model_note(const struct GbtModel *model, size_t index);

// Frees a model. NULL is allowed.
void gbt_model_free(struct GbtModel *model);

// Predicts each row. `output` is "value" or "margin", for which `length` is rows * outputs, or
// "leaf", for which it is rows * trees. `threads` is 0 for all that the process may use.
enum GbtStatus gbt_predict(const struct GbtModel *model,
                           const struct GbtData *data,
                           const char *output,
                           int32_t threads,
                           double *out,
                           size_t length);

// Gives each row's SHAP values: for each output, one for each column and then the bias. They sum
// to the margin. `length` is rows * outputs * (columns + 1).
enum GbtStatus gbt_shap(const struct GbtModel *model,
                        const struct GbtData *data,
                        int32_t threads,
                        double *out,
                        size_t length);

// Gives each row's SHAP interactions. `length` is rows * outputs * (columns + 1) * (columns + 1).
enum GbtStatus gbt_shap_interactions(const struct GbtModel *model,
                                     const struct GbtData *data,
                                     int32_t threads,
                                     double *out,
                                     size_t length);

// Gives each column's importance. `kind` is "gain", "total_gain", "count", "cover" or
// "total_cover", and `length` is the number of columns.
enum GbtStatus gbt_importance(const struct GbtModel *model,
                              const char *kind,
                              double *out,
                              size_t length);

// The message of this thread's last failure, or "" if it has had none. It is valid until the
// thread's next failure.
const char *gbt_last_error(void);

// Trains a model on data that has labels. `names` and `values` have `count` parameters, written
// as on the command line, such as "max_depth" and "6". `validation` is for early stopping, and may
// be NULL.
enum GbtStatus gbt_train(const struct GbtData *data,
                         const struct GbtData *validation,
                         const char *const *names,
                         const char *const *values,
                         size_t count,
                         struct GbtModel **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GBT_H */
