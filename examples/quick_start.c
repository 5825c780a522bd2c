/* Trains, saves, loads, predicts and explains through the C API. docs/c-api.md says how to build
 * it. Its argument is the path to save the model at. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "gbt.h"

enum { ROWS = 600, COLUMNS = 2 };

static void check(GbtStatus status) {
    if (status != GBT_STATUS_OK) {
        fprintf(stderr, "gbt failed with status %d: %s\n", (int)status, gbt_last_error());
        exit(EXIT_FAILURE);
    }
}

static GbtData *houses(const float *values, size_t rows) {
    const char *names[] = {"area", "town"}, *towns[] = {"York", "Bath", "Ely"};
    GbtData *data;
    check(gbt_data_dense(values, GBT_FLOAT32, rows, COLUMNS, GBT_ROW_MAJOR, &data));
    check(gbt_data_set_names(data, names, COLUMNS));
    check(gbt_data_set_levels(data, 1, towns, 3));
    return data;
}

static void train(const char *path) {
    static float values[ROWS * COLUMNS];
    static double prices[ROWS];
    for (int row = 0; row < ROWS; row++) {
        int area = 40 + row % 100, town = row % 3;
        values[row * COLUMNS] = (float)area;
        values[row * COLUMNS + 1] = (float)town;
        prices[row] = 2.0 * area + (town == 1 ? 80 : 0);
    }
    GbtData *data = houses(values, ROWS);
    check(gbt_data_set_field(data, "label", prices, ROWS));

    const char *names[] = {"n_estimators", "max_depth"}, *settings[] = {"100", "4"};
    GbtModel *model;
    check(gbt_train(data, NULL, names, settings, 2, &model));
    check(gbt_model_save(model, path, "gbt"));
    gbt_model_free(model);
    gbt_data_free(data);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "houses.gbt";
    train(path);

    GbtModel *model;
    GbtModelInfo info;
    check(gbt_model_load(path, &model));
    check(gbt_model_info(model, &info));
    printf("gbt %s: %zu trees\n", gbt_version(), info.trees);

    const float in_bath[COLUMNS] = {100, 1};
    GbtData *house = houses(in_bath, 1);
    double price, parts[COLUMNS + 1];
    check(gbt_predict(model, house, "value", 0, &price, 1));
    check(gbt_shap(model, house, 0, parts, COLUMNS + 1));
    printf("price %.1f = %.1f on average", price, parts[COLUMNS]);
    for (size_t column = 0; column < info.columns; column++) {
        printf(", %+.1f for %s", parts[column], gbt_model_column(model, column));
    }
    printf("\n");
    gbt_data_free(house);
    gbt_model_free(model);

    int is_right = fabs(price - 280) < 5 && fabs(parts[0] + parts[1] + parts[2] - price) < 1e-3;
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
