# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_gbt_global_optspecs
    string join \n json h/help V/version
end

function __fish_gbt_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_gbt_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_gbt_using_subcommand
    set -l cmd (__fish_gbt_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c gbt -n "__fish_gbt_needs_command" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c gbt -n "__fish_gbt_needs_command" -s V -l version -d 'Print version'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "train" -d 'Train a model'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "cv" -d 'Estimate by cross-validation how well training does'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "predict" -d 'Write a model\'s predictions'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "eval" -d 'Score a model on labelled data'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "explain" -d 'Write each column\'s contribution to each row\'s margin (SHAP values)'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "report" -d 'Write an HTML page on how a model does on labelled data, and why'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "inspect" -d 'Describe a model: its columns, their importance and its parameters, or its trees'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "convert" -d 'Write a model for gbt, XGBoost, LightGBM or ONNX'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "completions" -d 'Print a script that completes commands and flags in a shell'
complete -c gbt -n "__fish_gbt_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c gbt -n "__fish_gbt_using_subcommand train" -l valid -d 'Rows to score after each round; can be repeated' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand train" -l model -d 'Where to save the model' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand train" -l weight -d 'The column of row weights' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l group -d 'The column of queries when ranking, or of groups that validation must keep whole' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l target -d 'The column to predict, or several' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l offset -d 'The column to add to each raw score, such as a log exposure, or one for each output' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l ignore -d 'Columns to leave out' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l format -d 'csv, tsv, libsvm, parquet or arrow [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l delimiter -d 'The character between cells, or `tab` [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l decimal -d 'The decimal mark, . or , [default: told by the numbers]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l date-order -d 'dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l encoding -d 'The text\'s encoding, such as windows-1252 [default: UTF-8]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l empty-rows -d 'skip or keep rows whose every cell is empty [default: skip, but predict asks]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l percent -d 'points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l time -d 'The column of times, so that validation uses later rows than training' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l init-model -d 'A model to add rounds to' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand train" -l config -d 'A TOML file of parameters, which flags override' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand train" -l preset -d 'Where unset parameters get their values: gbt\'s own choices, or XGBoost\'s defaults. [auto, xgboost] [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l objective -d 'The loss, such as reg:squarederror, reg:quantileerror, count:poisson, binary:logistic, multi:softprob, rank:ndcg or survival:cox. With auto it follows from the target. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l booster -d 'Gradient boosting; DART, which drops some earlier trees in each round; AdaBoost; or a cascade of AdaBoost stages. The last two have defaults of their own: exact stumps at a rate of 1. [gbtree, dart, adaboost, cascade] [default: gbtree]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l n-estimators -l num-boost-round -d 'The number of boosting rounds. From an initial model, the number to add. [default: searched; without a search 300 (700 past a million rows), or about 15 / learning_rate if that is set; with the xgboost preset, 100]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l learning-rate -l eta -d 'The factor on each tree\'s values. [default: searched; without a search 15 / n_estimators (12 to 45 for quantiles, four times as much past a million rows), from 0.01 to 0.3, or 1 for a single forest; with the xgboost preset, 0.3]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l max-depth -d 'The most splits from a root to a leaf, or 0 for no limit. [default: 0, or 6 if depthwise is asked for; with the xgboost preset, 6]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l max-leaves -l num-leaves -d 'The most leaves of a tree, or 0 for no limit. [default: searched from 4 to 160; without a search 8 to 63 by the rows (160 past a million), 4096 in a single forest, or 0 if the depth is set; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l grow-policy -d 'Which node is split next: the shallowest, or the one with the highest gain. [depthwise, lossguide] [default: lossguide; with the xgboost preset, depthwise]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l min-child-weight -d 'The least sum of Hessians in a leaf. [default: 0.001 of a typical row\'s; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l min-child-samples -l min-data-in-leaf -d 'The fewest rows in a leaf. [default: 1, or for quantiles 1 to 20 by the rows; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l gamma -l min-split-loss -d 'The least gain of a split. It is XGBoost\'s gamma, which is twice the paper\'s. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l reg-lambda -l lambda -d 'The L2 penalty on leaf values. [default: 0.2 for classes, else two typical rows\' Hessians (0.03 of one for quantiles, in a single forest, or with extreme outliers); the search may quadruple it; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l reg-alpha -l alpha -d 'The L1 penalty on leaf values. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l max-delta-step -d 'The limit on a leaf\'s value before shrinkage, or 0 for none. For count:poisson the xgboost preset has 0.7. [default: 10 for classes, 1 for a log link, else 0; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l subsample -d 'The chance that a row takes part in a tree. [default: 1, or 0.632 in a forest; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l sampling-method -d 'Whether rows have equal chances, or higher ones the larger their gradients, with weights that keep the sums unbiased. [uniform, gradient_based] [default: uniform]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l num-parallel-tree -d 'The number of trees that each round averages, as a random forest does. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l colsample-bytree -d 'The share of the columns that a tree may use. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l colsample-bylevel -d 'The share of its tree\'s columns that a level may use. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l colsample-bynode -d 'The share of its level\'s columns that a node may use. [default: 0.5 but at least 4 columns, or 1 if another share is set; the search may halve it or make it 1; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l split-noise -d 'Above 0, splits are chosen at random, with chances that follow their gains to the power of 1 / split_noise. The thresholds then vary from tree to tree, which smooths the model. [default: 0.3 with hist, which the search may halve, or 0 if n_estimators is set and the rate is above 0.05, or with extreme outliers; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l monotone-constraints -d 'For each column, 1 if predictions must not fall as it rises, -1 if they must not rise, or 0: as name=sign for some columns, or as a sign for every column in turn. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l interaction-constraints -d 'Groups of columns that may meet on a path from a root to a leaf. A column in no group meets no other. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l tree-method -d 'Which thresholds are tried: fixed bins, all, or Hessian-weighted quantiles that are proposed for each tree or for each node. [hist, exact, approx, approx_local] [default: hist]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l max-bin -d 'The most bins of a numeric column, one of them for missing values if it has any. For approx and approx_local, the number of quantiles. [default: 256]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l sketch-eps -d 'For approx and approx_local, the share of the Hessians between two candidates, in place of 1 / max_bin. 0 is unset. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l categorical -d 'Columns of numbers to treat as categories: names or, for data without names, positions. Text columns are categorical anyway. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l max-cat-to-onehot -d 'A categorical column with fewer levels than this is split one level against the rest. [default: 4]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l max-cat-threshold -d 'Otherwise fewer levels than this are set against the rest. [default: 8; with the xgboost preset, 64]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l cat-lambda -d 'What is added to reg_lambda to order those levels and score those splits. [default: 30 typical rows\' Hessians; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l min-category-samples -d 'A level with fewer training rows than this counts as missing. [default: 1 to 10 by the rows; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l missing -d 'A number that means missing, as NaN and null do. With 0, so does an absent sparse entry. [default: NaN]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l scale-pos-weight -d 'The factor on the training weight of the second of two classes. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l class-weight -d 'Factors on the training weights of classes, as class=factor, or balanced to give all classes the same total. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l quantile-alpha -d 'The quantiles that reg:quantileerror predicts, ascending. [default: 0.5]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l huber-slope -d 'The residual at which reg:pseudohubererror turns from square to linear. [default: half the labels\' median distance from their median; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l tweedie-variance-power -d 'The power of the mean that the variance follows in reg:tweedie. [default: 1.5]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l aft-loss-distribution -d 'The distribution of the noise on the log time in survival:aft. [normal, logistic, extreme] [default: normal]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l aft-loss-distribution-scale -d 'The scale of that noise. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l lambdarank-num-pair-per-sample -d 'A ranking loss compares each of this many top rows of a query with all the others. [default: 32]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l ndcg-exp-gain -d 'Whether the gain of a label y in NDCG is 2^y - 1, and not y. [default: true]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l rate-drop -d 'The chance that DART drops an earlier tree. [default: 0.1; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l skip-drop -d 'The chance that a round of DART drops none. [default: 0.5; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l one-drop -d 'Whether any other round drops at least one. [default: false]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l normalize-type -d 'Whether DART\'s new trees weigh as much as one dropped tree, or as all of them. [tree, forest] [default: tree]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l algorithm -d 'Whether each of AdaBoost\'s trees votes for one class, or each leaf with its classes\' shares. [samme, real] [default: samme]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l criterion -d 'What AdaBoost\'s splits of classes lower: Gini impurity, or the weighted error. [gini, error] [default: gini]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l loss -d 'In AdaBoost for regression, a row\'s loss from its error as a share of the largest. [linear, square, exponential] [default: linear]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l stage-detection-rate -d 'The least share of the held-out positives that each stage of a cascade lets through. [default: 0.995]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l stage-false-positive-rate -d 'A stage grows until it lets through at most this share of the held-out negatives. [default: 0.5]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l false-positive-rate -d 'A cascade adds stages until all together let through at most this share of them. [default: 0.01]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l eval-metric -d 'What to report for validation sets, such as rmse, mae, logloss, error, auc, aucpr or ndcg@10. By default, the metric of the loss. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l early-stopping-rounds -d 'Stop when the last metric of the last validation set has not improved for this many rounds, and keep the best round. 0 is off. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l validation-fraction -d 'The share of the rows to hold out as a validation set: stratified by class, and by group or time if those are given. Early stopping without a validation set holds out 0.1, and a cascade 0.3. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l random-state -l seed -d 'The seed of sampling, and of splits for validation. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l n-jobs -l nthread -d 'The number of threads, or 0 or -1 for all that the process may use. It never changes the model. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l device -d 'The hardware that sums the histograms. It never changes the model. [cpu, gpu] [default: cpu]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l memory-limit -d 'The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes to disk. With auto, most of what the machine or the container has free. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l cache-dir -d 'The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the system\'s folder for large temporary files. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l checkpoint -d 'A file in which a run keeps its progress. The same run, started again, goes on from there, and removes the file when it ends. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand train" -l keep-totals -d 'Read a row that looks like totals as data'
complete -c gbt -n "__fish_gbt_using_subcommand train" -l keep-case -d 'Keep labels and categories such as Yes and yes apart'
complete -c gbt -n "__fish_gbt_using_subcommand train" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand train" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l folds -d 'The number of parts that are scored in turn' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l weight -d 'The column of row weights' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l group -d 'The column of queries when ranking, or of groups that validation must keep whole' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l target -d 'The column to predict, or several' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l offset -d 'The column to add to each raw score, such as a log exposure, or one for each output' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l ignore -d 'Columns to leave out' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l format -d 'csv, tsv, libsvm, parquet or arrow [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l delimiter -d 'The character between cells, or `tab` [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l decimal -d 'The decimal mark, . or , [default: told by the numbers]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l date-order -d 'dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l encoding -d 'The text\'s encoding, such as windows-1252 [default: UTF-8]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l empty-rows -d 'skip or keep rows whose every cell is empty [default: skip, but predict asks]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l percent -d 'points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l time -d 'The column of times, so that validation uses later rows than training' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l init-model -d 'A model to add rounds to' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l config -d 'A TOML file of parameters, which flags override' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l preset -d 'Where unset parameters get their values: gbt\'s own choices, or XGBoost\'s defaults. [auto, xgboost] [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l objective -d 'The loss, such as reg:squarederror, reg:quantileerror, count:poisson, binary:logistic, multi:softprob, rank:ndcg or survival:cox. With auto it follows from the target. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l booster -d 'Gradient boosting; DART, which drops some earlier trees in each round; AdaBoost; or a cascade of AdaBoost stages. The last two have defaults of their own: exact stumps at a rate of 1. [gbtree, dart, adaboost, cascade] [default: gbtree]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l n-estimators -l num-boost-round -d 'The number of boosting rounds. From an initial model, the number to add. [default: searched; without a search 300 (700 past a million rows), or about 15 / learning_rate if that is set; with the xgboost preset, 100]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l learning-rate -l eta -d 'The factor on each tree\'s values. [default: searched; without a search 15 / n_estimators (12 to 45 for quantiles, four times as much past a million rows), from 0.01 to 0.3, or 1 for a single forest; with the xgboost preset, 0.3]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l max-depth -d 'The most splits from a root to a leaf, or 0 for no limit. [default: 0, or 6 if depthwise is asked for; with the xgboost preset, 6]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l max-leaves -l num-leaves -d 'The most leaves of a tree, or 0 for no limit. [default: searched from 4 to 160; without a search 8 to 63 by the rows (160 past a million), 4096 in a single forest, or 0 if the depth is set; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l grow-policy -d 'Which node is split next: the shallowest, or the one with the highest gain. [depthwise, lossguide] [default: lossguide; with the xgboost preset, depthwise]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l min-child-weight -d 'The least sum of Hessians in a leaf. [default: 0.001 of a typical row\'s; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l min-child-samples -l min-data-in-leaf -d 'The fewest rows in a leaf. [default: 1, or for quantiles 1 to 20 by the rows; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l gamma -l min-split-loss -d 'The least gain of a split. It is XGBoost\'s gamma, which is twice the paper\'s. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l reg-lambda -l lambda -d 'The L2 penalty on leaf values. [default: 0.2 for classes, else two typical rows\' Hessians (0.03 of one for quantiles, in a single forest, or with extreme outliers); the search may quadruple it; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l reg-alpha -l alpha -d 'The L1 penalty on leaf values. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l max-delta-step -d 'The limit on a leaf\'s value before shrinkage, or 0 for none. For count:poisson the xgboost preset has 0.7. [default: 10 for classes, 1 for a log link, else 0; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l subsample -d 'The chance that a row takes part in a tree. [default: 1, or 0.632 in a forest; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l sampling-method -d 'Whether rows have equal chances, or higher ones the larger their gradients, with weights that keep the sums unbiased. [uniform, gradient_based] [default: uniform]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l num-parallel-tree -d 'The number of trees that each round averages, as a random forest does. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l colsample-bytree -d 'The share of the columns that a tree may use. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l colsample-bylevel -d 'The share of its tree\'s columns that a level may use. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l colsample-bynode -d 'The share of its level\'s columns that a node may use. [default: 0.5 but at least 4 columns, or 1 if another share is set; the search may halve it or make it 1; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l split-noise -d 'Above 0, splits are chosen at random, with chances that follow their gains to the power of 1 / split_noise. The thresholds then vary from tree to tree, which smooths the model. [default: 0.3 with hist, which the search may halve, or 0 if n_estimators is set and the rate is above 0.05, or with extreme outliers; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l monotone-constraints -d 'For each column, 1 if predictions must not fall as it rises, -1 if they must not rise, or 0: as name=sign for some columns, or as a sign for every column in turn. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l interaction-constraints -d 'Groups of columns that may meet on a path from a root to a leaf. A column in no group meets no other. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l tree-method -d 'Which thresholds are tried: fixed bins, all, or Hessian-weighted quantiles that are proposed for each tree or for each node. [hist, exact, approx, approx_local] [default: hist]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l max-bin -d 'The most bins of a numeric column, one of them for missing values if it has any. For approx and approx_local, the number of quantiles. [default: 256]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l sketch-eps -d 'For approx and approx_local, the share of the Hessians between two candidates, in place of 1 / max_bin. 0 is unset. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l categorical -d 'Columns of numbers to treat as categories: names or, for data without names, positions. Text columns are categorical anyway. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l max-cat-to-onehot -d 'A categorical column with fewer levels than this is split one level against the rest. [default: 4]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l max-cat-threshold -d 'Otherwise fewer levels than this are set against the rest. [default: 8; with the xgboost preset, 64]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l cat-lambda -d 'What is added to reg_lambda to order those levels and score those splits. [default: 30 typical rows\' Hessians; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l min-category-samples -d 'A level with fewer training rows than this counts as missing. [default: 1 to 10 by the rows; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l missing -d 'A number that means missing, as NaN and null do. With 0, so does an absent sparse entry. [default: NaN]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l scale-pos-weight -d 'The factor on the training weight of the second of two classes. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l class-weight -d 'Factors on the training weights of classes, as class=factor, or balanced to give all classes the same total. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l quantile-alpha -d 'The quantiles that reg:quantileerror predicts, ascending. [default: 0.5]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l huber-slope -d 'The residual at which reg:pseudohubererror turns from square to linear. [default: half the labels\' median distance from their median; with the xgboost preset, 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l tweedie-variance-power -d 'The power of the mean that the variance follows in reg:tweedie. [default: 1.5]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l aft-loss-distribution -d 'The distribution of the noise on the log time in survival:aft. [normal, logistic, extreme] [default: normal]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l aft-loss-distribution-scale -d 'The scale of that noise. [default: 1]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l lambdarank-num-pair-per-sample -d 'A ranking loss compares each of this many top rows of a query with all the others. [default: 32]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l ndcg-exp-gain -d 'Whether the gain of a label y in NDCG is 2^y - 1, and not y. [default: true]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l rate-drop -d 'The chance that DART drops an earlier tree. [default: 0.1; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l skip-drop -d 'The chance that a round of DART drops none. [default: 0.5; with the xgboost preset, 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l one-drop -d 'Whether any other round drops at least one. [default: false]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l normalize-type -d 'Whether DART\'s new trees weigh as much as one dropped tree, or as all of them. [tree, forest] [default: tree]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l algorithm -d 'Whether each of AdaBoost\'s trees votes for one class, or each leaf with its classes\' shares. [samme, real] [default: samme]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l criterion -d 'What AdaBoost\'s splits of classes lower: Gini impurity, or the weighted error. [gini, error] [default: gini]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l loss -d 'In AdaBoost for regression, a row\'s loss from its error as a share of the largest. [linear, square, exponential] [default: linear]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l stage-detection-rate -d 'The least share of the held-out positives that each stage of a cascade lets through. [default: 0.995]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l stage-false-positive-rate -d 'A stage grows until it lets through at most this share of the held-out negatives. [default: 0.5]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l false-positive-rate -d 'A cascade adds stages until all together let through at most this share of them. [default: 0.01]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l eval-metric -d 'What to report for validation sets, such as rmse, mae, logloss, error, auc, aucpr or ndcg@10. By default, the metric of the loss. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l early-stopping-rounds -d 'Stop when the last metric of the last validation set has not improved for this many rounds, and keep the best round. 0 is off. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l validation-fraction -d 'The share of the rows to hold out as a validation set: stratified by class, and by group or time if those are given. Early stopping without a validation set holds out 0.1, and a cascade 0.3. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l random-state -l seed -d 'The seed of sampling, and of splits for validation. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l n-jobs -l nthread -d 'The number of threads, or 0 or -1 for all that the process may use. It never changes the model. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l device -d 'The hardware that sums the histograms. It never changes the model. [cpu, gpu] [default: cpu]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l memory-limit -d 'The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes to disk. With auto, most of what the machine or the container has free. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l cache-dir -d 'The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the system\'s folder for large temporary files. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l checkpoint -d 'A file in which a run keeps its progress. The same run, started again, goes on from there, and removes the file when it ends. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l keep-totals -d 'Read a row that looks like totals as data'
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l keep-case -d 'Keep labels and categories such as Yes and yes apart'
complete -c gbt -n "__fish_gbt_using_subcommand cv" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand cv" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand predict" -s o -l output -d 'Where to write: Parquet if it ends with .parquet, JSON with .json, and else CSV [default: standard output]' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l keep -d 'Columns of DATA to copy into the output, such as ids' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l strict -d 'Stop at a category or a missing value that training never saw; with =false, allow even a column in which no category is known' -r -f -a "true\t''
false\t''"
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l target -d 'The column to predict, or several' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l offset -d 'The column to add to each raw score, such as a log exposure, or one for each output' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l ignore -d 'Columns to leave out' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l format -d 'csv, tsv, libsvm, parquet or arrow [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l delimiter -d 'The character between cells, or `tab` [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l decimal -d 'The decimal mark, . or , [default: told by the numbers]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l date-order -d 'dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l encoding -d 'The text\'s encoding, such as windows-1252 [default: UTF-8]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l empty-rows -d 'skip or keep rows whose every cell is empty [default: skip, but predict asks]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l percent -d 'points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l n-jobs -l nthread -d 'The number of threads, or 0 or -1 for all that the process may use. It never changes the model. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l memory-limit -d 'The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes to disk. With auto, most of what the machine or the container has free. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l cache-dir -d 'The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the system\'s folder for large temporary files. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l keep-totals -d 'Read a row that looks like totals as data'
complete -c gbt -n "__fish_gbt_using_subcommand predict" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand predict" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l strict -d 'Allow a column in which no category is known, and take all its values as missing' -r -f -a "false\t''"
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l weight -d 'The column of row weights' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l group -d 'The column of queries when ranking, or of groups that validation must keep whole' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l target -d 'The column to predict, or several' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l offset -d 'The column to add to each raw score, such as a log exposure, or one for each output' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l ignore -d 'Columns to leave out' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l format -d 'csv, tsv, libsvm, parquet or arrow [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l delimiter -d 'The character between cells, or `tab` [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l decimal -d 'The decimal mark, . or , [default: told by the numbers]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l date-order -d 'dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l encoding -d 'The text\'s encoding, such as windows-1252 [default: UTF-8]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l empty-rows -d 'skip or keep rows whose every cell is empty [default: skip, but predict asks]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l percent -d 'points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l eval-metric -d 'What to report for validation sets, such as rmse, mae, logloss, error, auc, aucpr or ndcg@10. By default, the metric of the loss. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l n-jobs -l nthread -d 'The number of threads, or 0 or -1 for all that the process may use. It never changes the model. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l memory-limit -d 'The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes to disk. With auto, most of what the machine or the container has free. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l cache-dir -d 'The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the system\'s folder for large temporary files. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l keep-totals -d 'Read a row that looks like totals as data'
complete -c gbt -n "__fish_gbt_using_subcommand eval" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand eval" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand explain" -s o -l output -d 'Where to write: Parquet if it ends with .parquet, JSON with .json, and else CSV [default: standard output]' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l keep -d 'Columns of DATA to copy into the output, such as ids' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l strict -d 'Stop at a category or a missing value that training never saw; with =false, allow even a column in which no category is known' -r -f -a "true\t''
false\t''"
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l target -d 'The column to predict, or several' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l offset -d 'The column to add to each raw score, such as a log exposure, or one for each output' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l ignore -d 'Columns to leave out' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l format -d 'csv, tsv, libsvm, parquet or arrow [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l delimiter -d 'The character between cells, or `tab` [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l decimal -d 'The decimal mark, . or , [default: told by the numbers]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l date-order -d 'dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l encoding -d 'The text\'s encoding, such as windows-1252 [default: UTF-8]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l empty-rows -d 'skip or keep rows whose every cell is empty [default: skip, but predict asks]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l percent -d 'points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l n-jobs -l nthread -d 'The number of threads, or 0 or -1 for all that the process may use. It never changes the model. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l memory-limit -d 'The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes to disk. With auto, most of what the machine or the container has free. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l cache-dir -d 'The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the system\'s folder for large temporary files. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l keep-totals -d 'Read a row that looks like totals as data'
complete -c gbt -n "__fish_gbt_using_subcommand explain" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand explain" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand report" -s o -l output -d 'Where to write the page' -r -F
complete -c gbt -n "__fish_gbt_using_subcommand report" -l title -d 'The page\'s heading [default: the names of the two files]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l strict -d 'Allow a column in which no category is known, and take all its values as missing' -r -f -a "false\t''"
complete -c gbt -n "__fish_gbt_using_subcommand report" -l weight -d 'The column of row weights' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l group -d 'The column of queries when ranking, or of groups that validation must keep whole' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l target -d 'The column to predict, or several' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l offset -d 'The column to add to each raw score, such as a log exposure, or one for each output' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l ignore -d 'Columns to leave out' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l format -d 'csv, tsv, libsvm, parquet or arrow [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l delimiter -d 'The character between cells, or `tab` [default: told by the file]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l decimal -d 'The decimal mark, . or , [default: told by the numbers]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l date-order -d 'dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l encoding -d 'The text\'s encoding, such as windows-1252 [default: UTF-8]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l empty-rows -d 'skip or keep rows whose every cell is empty [default: skip, but predict asks]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l percent -d 'points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l eval-metric -d 'What to report for validation sets, such as rmse, mae, logloss, error, auc, aucpr or ndcg@10. By default, the metric of the loss. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l n-jobs -l nthread -d 'The number of threads, or 0 or -1 for all that the process may use. It never changes the model. [default: 0]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l memory-limit -d 'The most memory that the whole process may use, such as 256MiB or 4GB. What does not fit goes to disk. With auto, most of what the machine or the container has free. [default: auto]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l cache-dir -d 'The folders for what does not fit in memory, best on separate disks. By default, TMPDIR or the system\'s folder for large temporary files. [default: none]' -r
complete -c gbt -n "__fish_gbt_using_subcommand report" -l keep-totals -d 'Read a row that looks like totals as data'
complete -c gbt -n "__fish_gbt_using_subcommand report" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand report" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand inspect" -l top -d 'How many of the most important columns to list; JSON has all that the trees use' -r
complete -c gbt -n "__fish_gbt_using_subcommand inspect" -l trees -d 'Print the trees: all of them, or those at these positions, from 0' -r
complete -c gbt -n "__fish_gbt_using_subcommand inspect" -l format -d 'Print the trees in this form [default: text]' -r -f -a "text\t''
json\t''
dot\t'For Graphviz'"
complete -c gbt -n "__fish_gbt_using_subcommand inspect" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand inspect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c gbt -n "__fish_gbt_using_subcommand convert" -l format -d '[default: told by OUT\'s ending: .gbt, .json, .ubj, .txt or .onnx]' -r -f -a "gbt\t''
xgboost\t''
ubjson\t''
lightgbm\t''
onnx\t''"
complete -c gbt -n "__fish_gbt_using_subcommand convert" -l float32-input -d 'Promise only the same predictions on float32 input, which any threshold allows'
complete -c gbt -n "__fish_gbt_using_subcommand convert" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand convert" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand completions" -l json -d 'Print results as JSON'
complete -c gbt -n "__fish_gbt_using_subcommand completions" -s h -l help -d 'Print help'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "train" -d 'Train a model'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "cv" -d 'Estimate by cross-validation how well training does'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "predict" -d 'Write a model\'s predictions'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "eval" -d 'Score a model on labelled data'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "explain" -d 'Write each column\'s contribution to each row\'s margin (SHAP values)'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "report" -d 'Write an HTML page on how a model does on labelled data, and why'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "inspect" -d 'Describe a model: its columns, their importance and its parameters, or its trees'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "convert" -d 'Write a model for gbt, XGBoost, LightGBM or ONNX'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "completions" -d 'Print a script that completes commands and flags in a shell'
complete -c gbt -n "__fish_gbt_using_subcommand help; and not __fish_seen_subcommand_from train cv predict eval explain report inspect convert completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
